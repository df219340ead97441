"""Where the dialects differ in what the same SQL means."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

from headwater.sql.dialects import GENERIC, HIVE, MYSQL, POSTGRES, SPARK, TRINO, TSQL

Case = Literal["insensitive", "sensitive", "lower", "upper"]  # the last two: what an unquoted name becomes

_FOLD_UP = {"exasol", "oracle", "snowflake"}
_TWO_LEVELS = MYSQL | {"clickhouse", "exasol", "hive", "oracle", "sqlite", "teradata"}
_LATERAL_ALIASES = GENERIC | SPARK | {"clickhouse", "dremio", "duckdb", "redshift", "snowflake", "teradata"}
_NO_STRUCTS = POSTGRES | {"mysql", "snowflake", "sqlite"}

# Words that look like columns and are not. A schema that has such a column still wins.
_BUILT_IN = (
    "current_user session_user current_role current_catalog current_schema localtime localtimestamp default"
)
_PSEUDO_COLUMNS = {
    POSTGRES: "user ctid tableoid",
    MYSQL: "utc_timestamp utc_date utc_time",
    HIVE: "_metadata input__file__name block__offset__inside__file grouping__id",
    TRINO: "$path $bucket $partition $file_size $file_modified_time",
    TSQL: "user system_user $action $identity sys_change_version sys_change_operation sys_change_columns",
    frozenset({"bigquery"}): "_table_suffix _partitiontime _partitiondate _file_name current_datetime",
    frozenset({"clickhouse"}): "_path _file _part _table _partition_id",
    frozenset({"duckdb", "sqlite"}): "rowid _rowid_",
    frozenset({"oracle", "exasol"}): "rownum rowid sysdate systimestamp user uid ora_rowscn sqlcode sqlerrm",
    frozenset({"redshift"}): "user sysdate current_user_id $path $size",
    frozenset({"snowflake"}): "metadata$action metadata$isupdate metadata$row_id sqlrowcount sqlerrm sqlcode",
    frozenset({"teradata"}): "user date time session",
}


class OtherCase(str):
    """A name that was quoted in the case that its database does not fold to. It is equal to its text."""


@dataclass(frozen=True, slots=True)
class Rules:
    name: str
    is_postgres: bool  # or of its line, as Redshift is
    is_tsql: bool
    column_case: Case
    table_case: Case
    two_levels: bool  # a full name is database.table
    use_names_database: bool  # and not the schema
    structs: bool  # a.b may be a field of the column a
    row_values: bool  # a table's alias stands for its whole row
    arrays_as_tables: bool  # FROM t, t.items
    lateral_aliases: bool  # SELECT a AS b, b + 1
    aliases_in_where: bool
    aliases_in_group: bool
    aliases_in_having: bool
    aliases_in_order: bool  # inside an expression; alone, they are seen everywhere
    aliases_first: bool  # in GROUP BY, HAVING and QUALIFY an alias hides a column
    aliases_everywhere: bool  # and so in every clause, whatever the order of definition
    always_recursive: bool  # a CTE can name itself without RECURSIVE
    intersect_first: bool  # it binds before UNION and EXCEPT
    using_first: bool  # a star lists the USING columns before the rest
    short_inserts: bool  # an INSERT without a column list may fill only the first columns
    always_lateral: bool  # a derived table sees the tables before it without LATERAL
    overloads: bool  # routines may share a name
    updatable_views: bool  # a write to a simple view goes to its table
    has_dual: bool
    temporaries_in_schema: bool  # so that a temp table hides a stored one even under its full name
    creates_by_name: bool  # the columns listed in CREATE TABLE ... SELECT are matched by name
    renames_in_place: bool  # a renamed table stays in its schema
    selects_into_variables: bool  # even outside a routine
    declare_sections: bool  # DECLARE starts a list of declarations that runs to BEGIN
    default_schema: str
    target_in_from: bool  # UPDATE t ... FROM t x is one table, not a self-join
    values_columns: tuple[str, int]  # how the columns of VALUES are named, and the first one's number
    pseudo_columns: frozenset[str]

    def column(self, text: str, quoted: bool = False) -> str:
        """The spelling by which a column, an alias or a CTE is known."""
        return _fold(self.column_case, text, quoted)

    def table(self, text: str, quoted: bool = False) -> str:
        is_against = quoted and (text.islower() if self.table_case == "upper" else text.isupper())
        name = _fold(self.table_case, text, quoted)
        return OtherCase(name) if is_against and self.table_case in ("upper", "lower") else name


def _fold(case: Case, text: str, quoted: bool) -> str:
    if case == "sensitive" or (quoted and (case == "lower" or (case == "upper" and not text.isupper()))):
        return text
    return text.lower()


def _case(dialect: str) -> Case:
    if dialect in _FOLD_UP:
        return "upper"
    if dialect in POSTGRES | GENERIC:
        return "lower"
    return "sensitive" if dialect in ("clickhouse", "druid") else "insensitive"


@cache
def rules_for(dialect: str) -> Rules:
    pseudo = [words for family, words in _PSEUDO_COLUMNS.items() if dialect in family]
    return Rules(
        name=dialect,
        column_case=_case(dialect),
        table_case="sensitive" if dialect in MYSQL | {"bigquery"} else _case(dialect),
        two_levels=dialect in _TWO_LEVELS,
        use_names_database=dialect in TSQL | POSTGRES | GENERIC | {"redshift", "snowflake"},
        structs=dialect not in _NO_STRUCTS | TSQL,
        row_values=dialect in POSTGRES | {"bigquery", "duckdb"},
        arrays_as_tables=dialect in ("bigquery", "redshift"),
        lateral_aliases=dialect in _LATERAL_ALIASES,
        aliases_in_where=dialect in (_LATERAL_ALIASES - SPARK) | {"sqlite"},
        aliases_in_group=dialect not in TSQL | TRINO,
        aliases_in_having=dialect not in TSQL | TRINO | POSTGRES,
        aliases_in_order=dialect not in TSQL | POSTGRES,
        aliases_first=dialect in ("bigquery", "clickhouse"),
        aliases_everywhere=dialect == "clickhouse",
        always_recursive=dialect in TSQL | {"oracle", "snowflake", "sqlite"},
        intersect_first=dialect not in ("oracle", "sqlite"),
        using_first=dialect not in ("clickhouse", "duckdb", "sqlite"),
        short_inserts=dialect in POSTGRES | GENERIC | {"redshift"},
        is_postgres=dialect in POSTGRES | {"redshift"},
        always_lateral=dialect == "duckdb",
        target_in_from=dialect in TSQL | MYSQL | {"teradata"},
        creates_by_name=dialect in MYSQL | {"clickhouse"},
        renames_in_place=dialect not in MYSQL | {"clickhouse", "hive", "snowflake", "teradata"},
        selects_into_variables=dialect in MYSQL | {"oracle", "snowflake"},
        declare_sections=dialect in POSTGRES | {"oracle", "redshift", "snowflake"},
        default_schema="dbo" if dialect in TSQL else "default" if dialect in HIVE else "public",
        temporaries_in_schema=dialect in MYSQL | {"oracle", "snowflake", "teradata"},
        overloads=dialect not in TSQL | MYSQL | HIVE | {"bigquery", "clickhouse", "duckdb", "sqlite"},
        updatable_views=dialect in POSTGRES | MYSQL | TSQL | GENERIC | {"oracle", "teradata"},
        has_dual=dialect in MYSQL | GENERIC | {"exasol", "oracle", "snowflake"},
        is_tsql=dialect in TSQL,
        values_columns=("col", 0) if dialect == "duckdb" else ("col" if dialect in HIVE else "column", 1),
        pseudo_columns=frozenset(" ".join([_BUILT_IN, *pseudo]).split()),
    )
