"""Other clustering algorithms, one a module."""
