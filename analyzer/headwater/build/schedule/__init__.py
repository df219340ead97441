"""Which processes are derived, in what order, and with which schemas and routines."""
