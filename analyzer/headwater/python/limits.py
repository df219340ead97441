"""The limits on reading one script or one task, and the errors that end a part of it."""

MAX_FILE_CHARACTERS = 5_000_000
MAX_STORED_CHARACTERS = 50_000_000  # for all tasks of one file; past it they are stored as one process
MAX_SHARED_CHARACTERS = 2_000_000  # likewise; past it each is stored with as few files as can be
MAX_TURNS = 10_000  # of one loop; a longer one is read once, for any value
MAX_STEPS = 300_000  # statements and calls; past it every loop is read once, and at twice as many all ends
MAX_FILE_STEPS = 500_000  # of all tasks of one file
STEPS_PER_INPUT = 5_000  # are added to that for each file of SQL or settings that they read,
MAX_INPUTS = 400  # up to so many files
MAX_LATE_STEPS = 2_000  # of each task after those
MAX_DEPTH = 40  # calls inside calls
MAX_RECURSION = 10  # calls of one function inside itself
MAX_ALTERNATIVES = 32  # values that a variable may have after branches
MAX_SIZE = 1_000_000  # characters of a string; a larger one is not known


class UnfollowedError(Exception):
    """What a call does with its data cannot be told. The message completes "... is not followed"."""


class TooLongError(Exception):
    """Ends the reading of a script or a task."""
