"""A process's lineage as rows of the store's tables."""
