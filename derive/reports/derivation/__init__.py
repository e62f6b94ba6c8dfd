"""A derivation with its conditions and evidence, in each format."""
