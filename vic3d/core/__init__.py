"""The engine: arrays in, frozen results out."""
