"""The lineage of one process, from its captures and from what other processes have done."""
