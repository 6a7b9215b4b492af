"""Results as files: tables, meshes, pictures and the report."""
