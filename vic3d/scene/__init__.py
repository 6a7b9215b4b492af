"""Drawing with PyVista, without Qt."""
