"""The statements of new migrations that the database would refuse, given what the earlier ones have left."""

from collections.abc import Iterator

from headwater import sql
from headwater.graph import lookups
from headwater.graph.facts import Node
from headwater.model.analysis import Alteration
from headwater.model.dataset import last_part
from headwater.model.edges import STAR, VIEWS
from headwater.model.problems import UNKNOWN_COLUMN
from headwater.review.check.findings import Finding, severity_of
from headwater.review.check.proposal import Proposal, column_names
from headwater.review.check.users import Users
from headwater.sql.dialects import POSTGRES
from headwater.sql.validation.codes import DUPLICATE_COLUMN

_GUARDS = {"exists", "if", "exception", "try", "execute"}  # with these, a statement may not run or not fail
_VERBS = {"drop": "dropped", "retype": "retyped"}


def refused_alterations(proposal: Proposal, users: Users) -> Iterator[Finding]:
    if not proposal.only_adds_migrations:
        return
    scripts = {process: each for process, each in proposal.new_scripts if proposal.migration_of(process)}
    words = {
        process: sql.tokens(each.sql.replace("$", " "), each.dialect) for process, each in scripts.items()
    }
    for key, writes in proposal.new_writes.items():
        if any(each.process not in scripts or each.operation in ("drop", "create") for each in writes):
            continue
        is_in_history = _is_in_history(proposal, key)
        present = set(column_names(proposal.before, key))
        for process, change in proposal.new_alterations(key):
            node, file = Node(key, change.column), proposal.file_of(process)
            is_present = change.column.lower() in present
            is_sure = is_in_history and present and _GUARDS.isdisjoint(words[process])
            if is_sure and change.action == "add" and is_present:
                yield Finding(
                    "breaking", DUPLICATE_COLUMN, "is added, but is already there", *node, file=file
                )
            elif is_sure and change.action != "add" and not is_present:
                yield Finding("breaking", UNKNOWN_COLUMN, "is altered, but is not there", *node, file=file)
            elif change.action in _VERBS and scripts[process].dialect in POSTGRES:
                yield from _held_by_views(proposal, users, node, change, file)
            present = _after(present, change)


def refused_definitions(proposal: Proposal) -> Iterator[Finding]:
    """A table that is created twice, or a view that PostgreSQL cannot replace in place."""
    scripts = [pair for pair in proposal.new_scripts if proposal.migration_of(pair[0])]
    outlines = {process: sql.Outline(each.sql, each.dialect) for process, each in scripts}
    makes_room = not {"drop", "rename", "sp_rename", "use", "search_path"}.isdisjoint(
        word for each in outlines.values() for word in each.uses
    )
    if makes_room or not proposal.only_adds_migrations:
        return
    for key, writes in proposal.new_writes.items():
        old, new = list(column_names(proposal.before, key)), list(column_names(proposal.after, key))
        process = writes[0].process
        if (
            process not in outlines
            or not _is_in_history(proposal, key)
            or proposal.before.dataset(key).dropped
        ):
            continue
        outline, file = outlines[process], proposal.file_of(process)
        if last_part(key) not in set(outline.creates) - outline.temporary:
            continue
        if outline.uses.isdisjoint({*_GUARDS, "replace", "alter"} - {"execute"}):
            yield Finding("breaking", "duplicate_table", "is created, but is already there", key, file=file)
        elif (
            new
            and new[: len(old)] != old
            and dict(scripts)[process].dialect in POSTGRES
            and proposal.before.dataset(key).subtype == "view"
        ):
            message = (
                "is replaced with other columns, but PostgreSQL can only add them at the end. Drop it first"
            )
            yield Finding("breaking", "replaced_view", message, key, file=file)


def _is_in_history(proposal: Proposal, key: str) -> bool:
    writes = lookups.writes_into(proposal.before, key)
    return any(each.columns and proposal.migration_of(each.process) for each in writes)


def _held_by_views(
    proposal: Proposal, users: Users, node: Node, change: Alteration, file: str
) -> Iterator[Finding]:
    """PostgreSQL keeps a column as it is while a view uses it, even through a `*`.

    A view that names a dropped column is a user of that removal already.
    """
    edges = [
        edge
        for edge in lookups.edges_from(proposal.before, node)
        if edge.process.migration
        and proposal.before.dataset(edge.target.key).subtype in VIEWS
        and edge.target.key not in proposal.new_writes
        and (change.action == "retype" or STAR in edge.expression.rpartition(".")[2].split())
    ]
    firsts = {edge.target.key: edge for edge in reversed(edges)}
    if views := tuple(user for edge in firsts.values() for user in users.at(edge)):
        message = f"cannot be {_VERBS[change.action]} while a view uses it"
        yield Finding(severity_of(views), "dependent_view", message, *node, file=file, users=views)


def _after(names: set[str], change: Alteration) -> set[str]:
    match change.action:
        case "add":
            return names | {change.column.lower()}
        case "drop":
            return names - {change.column.lower()}
        case "rename":
            return names - {change.column.lower()} | {str(change.to).lower()}
    return names
