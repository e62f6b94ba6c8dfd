"""What symbols mean at a place in a document."""
