"""The immutable tree of a formula."""
