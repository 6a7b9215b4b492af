"""The page on which other methods are set beside the solids."""
