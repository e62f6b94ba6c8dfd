"""TeX to tree and back."""
