"""Figures that the docs quote. In the project's folder, `python -m benchmarks` runs all, or `benchmarks.NAME` one."""
