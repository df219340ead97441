"""Any query as a relation: WITH, set operations, VALUES and brackets around a SELECT."""

from sqlglot import exp

from headwater.flow.relations import Field, Relation, by_position, either, is_json, table_names
from headwater.model.edges import STAR
from headwater.model.problems import UNKNOWN_SCHEMA, UNSUPPORTED
from headwater.sql.errors import NotUnderstoodError
from headwater.sql.query import joins, pivots, select, set_operations, stars, values
from headwater.sql.query.scope import NOTHING, Binding, QueryScope
from headwater.sql.statements import dml
from headwater.sql.syntax.names import name_of

_ROWS = (exp.Tuple, exp.Anonymous)  # (a, b) and ROW(a, b)
_MOST_ROUNDS = 50  # of a recursive CTE; each round lets a source move on by one column


def relation_of(node: exp.Expr, outer: QueryScope) -> Relation:
    outer.context.visit(id(node))
    scope = with_ctes(node, outer).child(node)
    if type(node) is exp.Select:
        return select.select(node, scope)
    if isinstance(node, exp.SetOperation):
        return _ordered(node, set_operations.combine(node, scope), scope)
    if (
        isinstance(node, exp.Subquery | exp.Paren)
        and not node.args.get("joins")
        and not node.args.get("pivots")
    ):
        return _ordered(node, relation_of(node.this, scope), scope)
    if isinstance(node, exp.Values):
        return rows(node, scope)
    if isinstance(node, exp.Pivot):
        return pivots.statement(node, scope)
    if isinstance(node, dml.STATEMENTS):
        return dml.run(node, scope)
    if isinstance(node, exp.Table | exp.Subquery | exp.Unnest):
        joins.bind_source(node, scope)
        return joins.whole(scope)
    if isinstance(node, exp.Describe | exp.Summarize):
        raise NotUnderstoodError(f"{node.key.upper()} as a query is not supported.", code=UNSUPPORTED)
    raise NotUnderstoodError("Expected a query.", scope.place(node) - scope.context.offset)


def _ordered(node: exp.Expr, result: Relation, scope: QueryScope) -> Relation:
    """A result with the ORDER BY and LIMIT that stand after its brackets or its last branch."""
    if not any(map(node.args.get, (*select.ORDERINGS, "limit"))):
        return result
    scope.bind(Binding("", result))
    # Some dialects let the keys be qualified as they are in the first branch.
    keys = node.args["order"].find_all(exp.Column) if node.args.get("order") else ()
    qualifiers = {name_of(key.args["table"], scope.rules) for key in keys if key.table}
    scope.bindings += [
        Binding(alias, result, qualified_only=True) for alias in qualifiers if not scope.binding([alias])
    ]
    select.order_and_limit(node, scope, result)
    return Relation(result.fields, scope.shaping, result.behind)


def rows(node: exp.Expr, scope: QueryScope) -> Relation:
    """VALUES. Most cells are literals, so only the others are looked at."""
    columns: list[list[Field]] = []
    for row in node.expressions:
        cells: list[Field] = []
        for cell in row.expressions if isinstance(row, _ROWS) else [row]:
            if type(cell) is exp.Literal:
                cells.append(NOTHING)
            else:
                cells += (
                    stars.expand(cell, scope)[0] if stars.is_star(cell) else [values.value_of(cell, scope)]
                )
        if (
            scope.rules.name == "oracle" and len(cells) == 1 and cells[0].members and not is_json(cells[0])
        ):  # a record
            cells = cells[0].members.fields
        columns += [[cell] for cell in cells[len(columns) :]]
        for column, value in zip(columns, cells, strict=False):
            if value.flow:
                column.append(value)
    prefix, first = scope.rules.values_columns
    fields = enumerate(map(either, columns), first)
    return Relation([each if each.name == STAR else each.named(f"{prefix}{index}") for index, each in fields])


def with_ctes(node: exp.Expr, outer: QueryScope) -> QueryScope:
    """A scope that holds the node's CTEs. Each is worked out once, however often it is used."""
    clause = node.args.get("with_")
    if not clause:
        return outer
    scope = outer.child()
    scope.ctes = dict(outer.ctes)
    recursive = clause.args.get("recursive") or scope.rules.always_recursive
    ctes = clause.expressions
    for cte in _in_order_of_use(ctes, scope) if clause.args.get("recursive") else ctes:
        name = name_of(cte.args["alias"], scope.rules)
        if cte.args.get("scalar"):  # ClickHouse's WITH expression AS name
            scope.deferred[name] = cte.this
        elif recursive and isinstance(cte.this.unnest(), exp.SetOperation) and name in _tables_in(cte, scope):
            _recursive(cte, name, scope)
        else:
            scope.ctes[name] = renamed(relation_of(cte.this, scope), cte.args["alias"], scope)
        if name in scope.ctes and (clause.args.get("search") or clause.args.get("cycle")):
            scope.ctes[name] = _with_search_columns(clause, scope.ctes[name], scope)
    return scope


def _tables_in(node: exp.Expr, scope: QueryScope) -> set[str]:
    tables = (each for each in node.find_all(exp.Table) if not each.args.get("db"))
    return {name_of(each.this, scope.rules) for each in tables if isinstance(each.this, exp.Identifier)}


def _in_order_of_use(ctes: list[exp.Expr], scope: QueryScope) -> list[exp.Expr]:
    """Under RECURSIVE, a CTE may use one that is defined after it."""
    pending = {name_of(cte.args["alias"], scope.rules): cte for cte in ctes}
    ordered = []

    def add(name: str) -> None:
        cte = pending.pop(name)
        for used in sorted(_tables_in(cte, scope)):
            if used in pending:
                add(used)
        ordered.append(cte)

    while pending:
        add(next(iter(pending)))
    return ordered


def _recursive(cte: exp.Expr, name: str, scope: QueryScope) -> None:
    """Start from the first branch, and go round until no column gains a source."""
    first = cte.this.unnest()
    anchor_scope = with_ctes(first, scope)
    while isinstance(first, exp.SetOperation):
        first = first.this
    result = renamed(relation_of(first, anchor_scope), cte.args["alias"], scope)
    for _ in range(_MOST_ROUNDS):
        scope.ctes[name], before = result, result
        result = renamed(relation_of(cte.this, scope), cte.args["alias"], scope)
        if _sources(result) == _sources(before):
            break
    scope.ctes[name] = result


def _sources(relation: Relation) -> list[object]:
    return [relation.shaping.keys(), *(each.flow.keys() for each in relation.fields)]


def _with_search_columns(clause: exp.Expr, relation: Relation, scope: QueryScope) -> Relation:
    """SEARCH ... BY a SET b and CYCLE a SET b USING c add columns that are made from the keys."""
    fields, at = list(relation.fields), scope.place(clause)
    for part in filter(None, (clause.args.get("search"), clause.args.get("cycle"))):
        keys = part.this if isinstance(part.this, list) else [part.this]
        found = [relation.find(name_of(key, scope.rules)) for key in keys]
        made = either([each for each in found if each] or [NOTHING]).used("transformation", at)
        names = filter(None, (part.args.get("expression"), part.args.get("using")))
        fields += [made.named(name_of(name, scope.rules)) for name in names]
    return relation.reshaped(fields)


def renamed(relation: Relation, alias: exp.Expr | None, scope: QueryScope) -> Relation:
    """A relation under the column names of an alias such as `t (a, b)`."""
    columns = alias.args.get("columns") if alias else None
    if not alias or not columns:
        return relation
    names = [name_of(each, scope.rules) for each in columns]
    if not relation.stars:
        return relation.reshaped(by_position(relation.fields, names) + relation.fields[len(names) :])
    tables = table_names(star.flow for star in relation.stars)
    if tables:
        message = f"A list of names renames the columns of {' and '.join(tables)}, whose order is not known."
        scope.context.problem(UNKNOWN_SCHEMA, message, scope.place(alias), tables)
    return relation.reshaped(by_position(relation.fields, names))
