"""Files and databases in, tables out."""
