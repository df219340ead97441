"""The error that ends the analysis of one statement."""

from headwater.model.problems import PARSE_ERROR


class NotUnderstoodError(Exception):
    """`at` is an offset in the text that is being read, and `code` that of the problem which it becomes."""

    def __init__(
        self, message: str, at: int | None = None, code: str = PARSE_ERROR, remedy: str = ""
    ) -> None:
        super().__init__(message)
        self.at = at
        self.code = code
        self.remedy = remedy
