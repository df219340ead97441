"""The limits on one statement, which keep any text from stalling a build."""

from headwater.sql.errors import NotUnderstoodError

MAX_STATEMENT_CHARACTERS = 10_000_000
MAX_NESTING = 100
MAX_COLUMNS = 50_000  # of one query; joining stars can double them at each step
MAX_EDGES = 500_000  # of one statement
OWN_STEPS = 50_000  # of resolving names, for each statement; it gets 10 more for each of its characters
SHARED_STEPS = 10_000_000  # for all the statements of a script that need more than their own
MAX_VISITS = 500  # of one query, as in a recursive CTE inside another
MAX_CALL_DEPTH = 5000
MAX_DEPTH_OF_VALUES = 32  # from which a routine that is only being defined takes what its calls give back
MAX_TEXTS = 32  # that one string of dynamic SQL may have, by the branches taken
MAX_TEXT_CHARACTERS = 1_000_000
MAX_EMBEDDING = 8  # SQL inside a string inside SQL


def past_limit(what: str) -> NotUnderstoodError:
    return NotUnderstoodError(f"The statement {what}.", remedy="Split it into smaller statements.")


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        message = f"A query in the statement has more than {MAX_COLUMNS:,} columns."
        raise NotUnderstoodError(message, remedy="Name the columns in place of its stars.")
