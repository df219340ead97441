"""The typed columns that the clauses of one query can name."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from headwater.model.analysis import Column
from headwater.model.edges import STAR

Row = Sequence[Column]
UNKNOWN_ROW: Row = (Column(STAR),)


def is_known(row: Row) -> bool:
    return all(column.name != STAR for column in row)


def find(row: Row, name: str) -> Column | None:
    return next((column for column in row if column.name.lower() == name.lower()), None)


@dataclass
class VisibleNames:
    outer: "VisibleNames | None" = None
    ctes: dict[str, Row] = field(default_factory=dict)
    tables: dict[str, Row] = field(default_factory=dict)  # by alias
    star: list[Column] = field(default_factory=list)  # with each key of a USING once

    def cte(self, name: str) -> Row | None:
        return self.ctes.get(name) or (self.outer.cte(name) if self.outer else None)

    def column(self, table: str, name: str) -> Column | None:
        row = self.tables.get(table.lower(), ()) if table else self.star
        if found := find(row, name):
            return found
        if table and not row and (struct := find(self.star, table)):
            return find(struct.fields, name)
        may_be_here = bool(row) if table else not is_known(row)
        return None if may_be_here or not self.outer else self.outer.column(table, name)
