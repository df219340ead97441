"""SQL that a change leaves wrong, and changed SQL that the check cannot vouch for."""

from collections.abc import Iterable, Iterator, Sequence

from headwater.graph import lookups
from headwater.model import problems as codes
from headwater.model.dataset import Dataset
from headwater.model.naming.twins import suspected_twins
from headwater.model.problems import Problem
from headwater.review import names
from headwater.review.check.findings import Finding, Severity, User, severity_of
from headwater.review.check.proposal import Proposal, unread_in
from headwater.review.check.succession import Succession
from headwater.review.check.table_users import fillers
from headwater.sql.validation.codes import REMEDIES as INVALID

_OPAQUE = {codes.DYNAMIC_SQL, codes.OPAQUE_CALL, codes.OPAQUE_PYTHON, codes.UNKNOWN_TABLE, codes.UNSUPPORTED}
_OPAQUE |= {"dbt_project"}


def unread(proposal: Proposal) -> Iterator[Finding]:
    """A file that has no more faults than before only warns, so that it can still be edited."""
    for process, (first, *_) in sorted(unread_in(proposal.after).items()):
        if process in proposal.changed:
            message = f"Not understood, so what it would break is unknown. {first.message}"
            severity: Severity = "breaking" if process in proposal.unread else "warning"
            yield Finding(severity, first.code, message, file=proposal.file_of(process), line=first.line)


def faults(
    proposal: Proposal, succession: Succession, problems: Iterable[Problem], found: Sequence[Finding]
) -> Iterator[Finding]:
    """`problems` are new, and no loss accounts for them."""
    misplaced = {user.process for each in found for user in each.users if user.use == "position"}
    for problem in problems:
        is_told = problem.code in INVALID and problem.process in misplaced
        if not is_told and (severity := _severity(proposal, problem)):
            user = succession.troubled(problem)
            severity = severity if user.certainty == "known" else "warning"
            message, place = f"{problem.message} {problem.remedy}", (problem.file or user.name, problem.line)
            column = next(iter(problem.columns), None)
            yield Finding(severity, problem.code, message, None, column, None, *place, users=(user,))


def _severity(proposal: Proposal, problem: Problem) -> Severity | None:
    is_changed = problem.process in proposal.changed
    match problem.code:
        case codes.UNKNOWN_COLUMN:
            # New SQL may be ahead of a table that is changed elsewhere, but not of one that is made here.
            is_sure = not is_changed or all(_is_made_here(proposal, key) for key in problem.tables)
            return "breaking" if is_sure else "warning"
        case codes.AMBIGUOUS_COLUMN:
            return "breaking" if all(map(proposal.new_schema, problem.tables)) else None
    if problem.code in (*INVALID, "stale_manifest"):
        return "breaking"
    return "warning" if is_changed and problem.code in _OPAQUE else None


def strangers(proposal: Proposal) -> Iterator[Finding]:
    """Tables that the store lacks under the names given, where that would let a breaking change pass."""
    known = proposal.before.entities.by_key
    unknown = {key: writes for key, writes in proposal.new_writes.items() if key not in known}
    tables = {names.table_word(key) for key in unknown}
    alike = [key for key in known if names.table_word(key) in tables] if tables else []
    for pair in suspected_twins([*unknown, *alike]):
        key, twin = pair if pair[0] in unknown else pair[::-1]
        if key in unknown and twin not in unknown:
            takes_away = any(each.operation == "drop" or each.alterations for each in unknown[key])
            is_elsewhere = Dataset.from_key(key).namespace != Dataset.from_key(twin).namespace
            yield Finding(
                "breaking" if takes_away or is_elsewhere else "warning",
                "unknown_dataset",
                f"is not in the store, but {twin} is. To check that, give its namespace and full name",
                key,
                file=proposal.file_of(unknown[key][0].process),
            )


def dropped_reads(proposal: Proposal) -> Iterator[Finding]:
    """Changed SQL that begins to read a table which was gone before. A later run may undo a run's drop."""
    old, new = (
        {(edge.process.key, edge.source.key): edge for group in edges.values() for edge in group}
        for edges in (proposal.old_edges, proposal.new_edges)
    )
    added = sorted(pair for pair in new.keys() - old.keys() if pair[1] in proposal.before.entities.by_key)
    keys = {key for _, key in added}
    gone = set.intersection(
        *(
            {each.key for each in graph.datasets(keys) if each.dropped}
            for graph in (proposal.before, proposal.after)
        )
    )
    for process, key in added:
        if key in gone:
            user = User.at(new[process, key], "dataset")
            message = "has been dropped or renamed"
            is_sure = all(proposal.is_code(each.process) for each in lookups.writes_into(proposal.after, key))
            severity: Severity = "breaking" if is_sure else "warning"
            yield Finding(severity, "dropped_table", message, key, file=user.name, users=(user,))


def turned_into_views(proposal: Proposal, succession: Succession) -> Iterator[Finding]:
    """A table that others fill, and that becomes a view."""
    for key in sorted(proposal.new_writes.keys() & proposal.old_writes.keys()):
        old, new = (graph.dataset(key).subtype for graph in (proposal.before, proposal.after))
        if (
            old == "table"
            and new in ("view", "materialized_view")
            and (users := fillers(proposal, succession, key))
        ):
            file = proposal.file_of(proposal.new_writes[key][0].process)
            yield Finding(
                severity_of(users), "unwritable_table", "becomes a view", key, file=file, users=tuple(users)
            )


def _is_made_here(proposal: Proposal, key: str) -> bool:
    writes = lookups.writes_into(proposal.after, key)
    return any(each.columns and proposal.is_code(each.process) for each in writes)
