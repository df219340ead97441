"""Each source is placed in its project, read, and compared with the store."""
