"""The catalogue of methods, and running them side by side."""
