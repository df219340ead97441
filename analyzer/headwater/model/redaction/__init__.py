"""Removes credentials from whatever is about to be stored or sent. No other code knows what one looks like.

Each function gives the same text when it is applied again.
"""

from headwater.model.redaction.fields import redacted
from headwater.model.redaction.names import MASK, is_secret_name
from headwater.model.redaction.sql import may_hold_secret, without_secrets
from headwater.model.redaction.text import (
    secret_arguments,
    without_credentials,
    without_login,
    without_row_values,
)

__all__ = [
    "MASK",
    "is_secret_name",
    "may_hold_secret",
    "redacted",
    "secret_arguments",
    "without_credentials",
    "without_login",
    "without_row_values",
    "without_secrets",
]
