"""The broad kinds of value, and which of them operators and functions take and give."""

from typing import Literal

from sqlglot import exp

from headwater.model.types import families
from headwater.sql.dialects import GENERIC, POSTGRES, TRINO

# Each is also the name of a type of that kind.
Kind = Literal["number", "text", "boolean", "timestamp", "json", "uuid", "array"]
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("integer", "decimal", "float"), "number"),
    **dict.fromkeys(("timestamp", "date"), "timestamp"),
    **{kind: kind for kind in ("text", "boolean", "json", "uuid", "array")},
}
_NOUNS = {"timestamp": "a date or a time", "text": "text", "json": "JSON", "array": "an array"}
# The others convert between kinds by themselves, and so fail only where text must become something else.
STRICT = GENERIC | POSTGRES | TRINO | {"bigquery", "duckdb"}
STRICT_IN_STORING = TRINO | {"bigquery"}

COMPARISONS = (exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.NullSafeEQ, exp.NullSafeNEQ)
# Their arguments are alike, and so is the result.
CHOICES = (exp.Coalesce, exp.Greatest, exp.Least, exp.Nullif)
# Their result is like their first argument.
UNCHANGED_FIRST = (
    *(exp.Alias, exp.Window, exp.Filter, exp.Ordered, exp.IgnoreNulls, exp.Min, exp.Max),
    *(exp.Lag, exp.Lead, exp.FirstValue, exp.LastValue, exp.AnyValue),
)

_NUMERIC = (
    *(exp.Sum, exp.Avg, exp.Stddev, exp.StddevPop, exp.StddevSamp, exp.Variance, exp.VariancePop),
    *(exp.Abs, exp.Round, exp.Floor, exp.Ceil, exp.Sqrt, exp.Ln, exp.Exp, exp.Sign, exp.Neg),
    *(exp.Mul, exp.Div, exp.Mod, exp.Pow),
)
_TEXTUAL = (
    *(exp.Upper, exp.Lower, exp.Trim, exp.Substring, exp.Initcap, exp.Left, exp.Right, exp.Replace),
    *(exp.SplitPart, exp.RegexpReplace, exp.MD5, exp.Pad),
)
_OF_TIMES = (exp.TimestampTrunc, exp.DateTrunc, exp.DateAdd, exp.DateSub, exp.TimestampAdd, exp.TimestampSub)
# By class: what the first argument must be, if anything, and what the result is.
SIGNATURES: dict[type[exp.Expr], tuple[Kind | None, Kind | None]] = {
    **dict.fromkeys(_NUMERIC, ("number", "number")),
    **dict.fromkeys(_TEXTUAL, ("text", "text")),
    **dict.fromkeys((exp.Length, exp.StrPosition), ("text", "number")),
    **dict.fromkeys((exp.Like, exp.ILike, exp.RegexpLike, exp.StartsWith), ("text", "boolean")),
    **dict.fromkeys((exp.And, exp.Or, exp.Not, exp.LogicalAnd, exp.LogicalOr), ("boolean", "boolean")),
    **dict.fromkeys((exp.Count, exp.RowNumber, exp.Rank, exp.DenseRank), (None, "number")),
    **dict.fromkeys((exp.Exists, exp.Is, exp.Boolean), (None, "boolean")),
    **dict.fromkeys((exp.CurrentDate, exp.CurrentTimestamp), (None, "timestamp")),
    **dict.fromkeys(_OF_TIMES, ("timestamp", "timestamp")),
    **dict.fromkeys((exp.Date, exp.StrToDate, exp.StrToTime), (None, "timestamp")),
    **dict.fromkeys((exp.DateDiff, exp.TimestampDiff), ("timestamp", "number")),
    **dict.fromkeys((exp.Explode, exp.ArrayToString), ("array", None)),
    exp.ArraySize: ("array", "number"),
    exp.Concat: (None, "text"),
    exp.ArrayAgg: (None, "array"),
}
OF_JSON = (exp.JSONExtract, exp.JSONExtractScalar, exp.JSONBExtract, exp.JSONBExtractScalar)
OF_A_TIME: dict[str, Kind] = {"date_trunc": "timestamp", "date_part": "number"}  # after a unit
ON_BOTH_SIDES = (exp.Mul, exp.Div, exp.Mod, exp.Pow, exp.And, exp.Or)


def noun(kind: str) -> str:
    return _NOUNS.get(kind, f"a {kind}")


def kind_of(type: str | None) -> Kind | None:
    """None for a type that is not known, or whose values may be of any kind."""
    if not type or type.lower().startswith(("variant", "super", "object", "bit")):
        return None
    return next((_KINDS[family] for family in families(type) if family in _KINDS), None)
