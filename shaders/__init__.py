"""GLSL, one effect a file."""
