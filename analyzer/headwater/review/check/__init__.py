"""The check of a change. `run.check` lists its steps, and `rules` has a module for each kind of break."""
