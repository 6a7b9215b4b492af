"""Sample tables; README.md gives each one's origin and licence."""
