"""What lets a formula be written once for every precision.

`precision` chooses the arithmetic, `constraints` checks arguments, and `functions` computes.
"""
