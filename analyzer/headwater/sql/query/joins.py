"""The FROM clause: its tables, subqueries and joins."""

import re

from sqlglot import exp

from headwater.flow.relations import Relation, Table, add_sources, either, members_of, table_names
from headwater.model.edges import STAR
from headwater.model.problems import UNKNOWN_SCHEMA
from headwater.sql.context import Context
from headwater.sql.query import arrays, expressions, pivots, queries, readers, stars, table_functions
from headwater.sql.query.columns import dotted
from headwater.sql.query.scope import Binding, QueryScope
from headwater.sql.syntax.names import Part, name_of, parts_of, table_parts
from headwater.sql.syntax.nodes import DynamicIdentifier

_FILE_FORMATS = {"avro", "binaryfile", "csv", "delta", "json", "orc", "parquet", "text"}
_FILE_NAME = re.compile(r".*(?:/.*|\.(?:csv|tsv|parquet|json|jsonl|ndjson|xlsx|gz|zst))", re.IGNORECASE)
_NAMES = (
    exp.Identifier,
    exp.Dot,
    DynamicIdentifier,
    exp.Parameter,
    exp.Placeholder,
    exp.Var,
    exp.Literal,
)


def bind_source(node: exp.Expr, scope: QueryScope) -> None:
    """Add one item of FROM to the scope, with whatever sqlglot hangs on it: pivots, and further joins."""
    while type(node) in (exp.Final, exp.Stream):
        node = node.this
    if _is_bracketed_join(node):
        bind_source(node.this, scope)
    elif isinstance(node, exp.MatchRecognize):  # older releases of sqlglot hang it on the SELECT
        rows = QueryScope(scope.context, scope.parent, scope.node)
        bind_source(node.this, rows)
        pivots.match_recognize(node, rows)
        scope.bind(rows.bindings[0]).node = node
        scope.shaping.update(rows.shaping)
    else:
        binding = _binding(node, scope)
        for pivot in node.args.get("pivots") or ():
            binding = pivots.apply(pivot, [binding], scope)
        scope.bind(binding).node = node
    if not isinstance(node, exp.Select):
        bind_joins(node, scope, with_pivots=False)


def bind_joins(node: exp.Expr, scope: QueryScope, with_pivots: bool = True) -> None:
    """Add the joins and lateral views that follow a table, in the order in which they are written."""
    following = node.args.get("joins") or []
    if laterals := node.args.get("laterals"):
        following = sorted([*following, *laterals], key=scope.place)
    for each in following:
        if isinstance(each, exp.Join):
            _join(each, scope)
        else:
            bind_source(each, scope)
    if with_pivots:
        _pivot_all(node, scope)


def whole(scope: QueryScope) -> Relation:
    """All of a scope's FROM clause as one relation."""
    behind = [star for binding in scope.bindings for star in binding.relation.behind]
    return Relation(stars.all_fields(scope), scope.shaping, behind)


def table_of(node: exp.Expr, context: Context, parts: list[Part] | None = None) -> Table:
    """The stored table, file or stage that a Table node names."""
    this, rules = node.this if isinstance(node, exp.Table) else node, context.rules
    if isinstance(this, exp.Parameter) and rules.is_tsql:
        return context.tables.find([f"@{this.name.lower()}"])
    if type(this) in (exp.Var, exp.Literal) and (this.name.startswith("@") or "://" in this.name):
        return context.tables.location(this.name)
    if isinstance(this, exp.Identifier) and this.quoted:
        in_format = node.text("db").lower() in _FILE_FORMATS and "/" in this.name
        if in_format or (rules.name == "duckdb" and not node.text("db") and _FILE_NAME.fullmatch(this.name)):
            return context.tables.location(this.name)
    return context.tables.find(table_parts(parts or parts_of(node), rules))


def written_table(table: Table, alias: str, scope: QueryScope) -> Binding:
    """The table that a statement changes. Its columns can be named, but that does not count as reading it."""
    rows = scope.context.tables.scan(table)
    return Binding(alias or _own_name(table), Relation(rows.fields, None, rows.behind), table)


def _own_name(table: Table) -> str:
    return table.name.rpartition(".")[2].lstrip("#").strip('"')


def alias_of(node: exp.Expr, scope: QueryScope) -> str:
    alias = node.args.get("alias")
    return name_of(alias, scope.rules) if alias else ""


def _is_bracketed_join(node: exp.Expr) -> bool:
    if not isinstance(node, exp.Subquery) or node.args.get("alias") or node.args.get("pivots"):
        return False
    inner = node.this
    return isinstance(inner, exp.Table) or (
        isinstance(inner, exp.Subquery)
        and bool(inner.args.get("joins") or inner.alias or _is_bracketed_join(inner))
    )


def _binding(node: exp.Expr, scope: QueryScope) -> Binding:
    if isinstance(node, exp.Table) and is_name(node.this):
        return _named(node, scope)
    if isinstance(node, exp.AtIndex):
        return arrays.indexed(node, scope)
    alias = node.args.get("alias")
    if isinstance(node, exp.Lateral | exp.Table) and isinstance(node.this, exp.Query | exp.Values):
        alias = alias or node.this.args.get("alias")
        relation = queries.relation_of(node.this, scope)
    elif isinstance(node, exp.Subquery):
        relation = queries.relation_of(node.this, _beside(scope))
    elif isinstance(node, exp.Values | exp.Query):
        relation = queries.relation_of(node, scope)
    else:
        return table_functions.binding(node, scope)
    return Binding(name_of(alias, scope.rules) if alias else "", queries.renamed(relation, alias, scope))


def is_name(node: exp.Expr | None) -> bool:
    if isinstance(node, exp.Anonymous):
        return node.name.lower() == "identifier"
    return isinstance(node, _NAMES) and not (
        isinstance(node, exp.Dot) and isinstance(node.expression, exp.Func)
    )


def _beside(scope: QueryScope) -> QueryScope:
    """A derived table sees the queries around this one. Only DuckDB shows it the tables beside it too."""
    if not scope.rules.always_lateral:
        return scope.parent or QueryScope(scope.context)
    beside = scope.child()
    beside.last_resort = True
    return beside


def _named(node: exp.Expr, scope: QueryScope) -> Binding:
    context, rules, args = scope.context, scope.rules, node.args
    at, alias = scope.place(args["this"]), alias_of(node, scope)
    written = parts_of(node)
    parts = [rules.column(*part) for part in written] or [""]
    relation = scope.ctes.get(parts[0]) if len(parts) == 1 else None
    if context.session.piped and isinstance(node.this, exp.Parameter):
        relation = readers.piped_rows(node.this, scope)
    if (
        relation is None
        and len(parts) == 1
        and (rows := context.session.variables.get(parts[0]))
        and rows.row_of
    ):
        relation = members_of(context.value_of(rows))
    if relation is not None:
        return Binding(alias or parts[0], queries.renamed(relation, args.get("alias"), scope))
    if rules.arrays_as_tables and len(parts) > 1 and _starts_at_row(parts, node, scope):
        return arrays.elements(dotted(parts, scope, at), alias or parts[-1], scope, at)
    if parts == ["dual"] and rules.has_dual:
        return Binding(alias or "dual", Relation([]))
    table = table_of(node, context, written)
    if node is scope.written:
        return written_table(table, alias, scope)
    relation = queries.renamed(context.read(table, at), args.get("alias"), scope)
    return Binding(alias or _own_name(table), relation, table)


def _starts_at_row(parts: list[str], node: exp.Expr, scope: QueryScope) -> bool:
    """Whether a dotted name in FROM is an array in a row before it, as in `FROM orders o, o.items`."""
    binding = scope.binding(parts[:1])
    if binding is None or node.meta.get("quoted_table"):
        return False
    # In `FROM sales.sales JOIN sales.items` the first part is still the schema.
    return not (binding.table and binding.table.name.lower().split(".")[-2:] == [parts[0].lower()] * 2)


def _join(join: exp.Expr, scope: QueryScope) -> None:
    args, first_new = join.args, len(scope.bindings)
    kind = str(args.get("kind") or "").upper()
    if kind == "ARRAY":
        return arrays.array_join([join.this, *join.expressions], scope)
    merged_before, last_comma = dict(scope.merged), scope.last_comma
    bind_source(join.this, scope)
    right = scope.bindings[first_new:]
    right[0].after_comma = sum(map(bool, args.values())) == 1
    scope.last_comma = first_new if right[0].after_comma else last_comma
    if kind in ("SEMI", "ANTI") and args.get("side") != "RIGHT":
        for each in right:
            each.in_star = False
    if args.get("using") or args.get("method") == "NATURAL":
        left_side, right_side = scope.child(), scope.child()
        left_side.parent = right_side.parent = None
        left_side.bindings = scope.bindings[scope.last_comma if scope.rules.using_first else 0 : first_new]
        left_side.merged, left_side.node = merged_before, scope.node
        right_side.bindings = right
        right_side.merged = {
            name: each for name, each in scope.merged.items() if merged_before.get(name) is not each
        }
        _merge(join, left_side, right_side, scope)
    for key in ("on", "match_condition", "nearest"):
        if condition := args.get(key):
            expressions.collect(condition, scope, scope.shaping, "join")
    for each in right:
        each.qualified_only = each.qualified_only or not each.in_star
    return _pivot_all(join, scope)


def _merge(join: exp.Expr, left: QueryScope, right: QueryScope, scope: QueryScope) -> None:
    """USING and NATURAL: each pair of columns joins the sides, and from then on is one column."""
    at = scope.place(join)
    keys = [(name_of(each, scope.rules), scope.place(each)) for each in join.args.get("using") or ()]
    side = str(join.args.get("side") or "").upper()
    for name, place in keys or [(name, at) for name in _shared_names(left, right, at)]:
        ours, theirs = left.column(name, place), right.column(name, place)
        for each in (ours, theirs):
            add_sources(each.flow, scope.shaping, "join", place)
        if side == "FULL":
            merged = either([ours, theirs]).used("transformation", place)
        else:
            merged = theirs if side == "RIGHT" else ours
        scope.merged[name] = merged = merged.named(ours.name or name)
        right.bindings[0].using.append(merged)


def _shared_names(left: QueryScope, right: QueryScope, at: int) -> list[str]:
    ours, theirs = whole(left), whole(right)
    if unknown := ours.stars + theirs.stars:
        tables = table_names(each.flow for each in unknown)
        message = f"The keys of a NATURAL JOIN are not known without the columns of {' and '.join(tables)}."
        left.context.problem(
            UNKNOWN_SCHEMA, message, at, table_names([ours.row(at).flow, theirs.row(at).flow])
        )
    return [each.name for each in ours.fields if each.name != STAR and theirs.find(each.name)]


def _pivot_all(node: exp.Expr, scope: QueryScope) -> None:
    """A PIVOT after a join turns the whole of it."""
    for pivot in node.args.get("pivots") or ():
        binding = pivots.apply(pivot, scope.bindings, scope)
        scope.bindings, scope.by_alias, scope.merged, scope.last_comma = [], {}, {}, 0
        scope.bind(binding)
