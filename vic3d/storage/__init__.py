"""Recipe and model files."""
