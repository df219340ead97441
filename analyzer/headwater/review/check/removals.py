"""One finding for each removed table or column that something uses, or may use."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from headwater.catalog.snapshot import Catalog
from headwater.graph import lookups
from headwater.graph.facts import Node
from headwater.graph.paths import MOST_HOPS
from headwater.model.edges import STAR
from headwater.review.check.column_users import ColumnUsers
from headwater.review.check.findings import Finding, User, severity_of
from headwater.review.check.losses import Loss, Losses
from headwater.review.check.proposal import Proposal, folded, schema
from headwater.review.check.succession import Succession
from headwater.review.check.table_users import table_users
from headwater.review.downstream import SUREST_FIRST
from headwater.review.gaps import Gap, stated_gaps, unseen


def removed_tables(
    proposal: Proposal, losses: Losses, succession: Succession, catalog: Catalog
) -> Iterator[Finding]:
    for key, loss in losses.tables.items():
        gaps = [
            gap for gap in unseen(proposal.before, {}, [key]).gaps if gap.dataset and succession.stays(gap)
        ]
        stated = [
            User(each.id, each.name, each.kind, "dataset")
            for each in catalog.directory.fed_by([key]).get(key, ())
        ]
        yield from _finding(proposal, loss, table_users(proposal, succession, loss) + stated, gaps)


def removed_columns(
    proposal: Proposal, losses: Losses, users: ColumnUsers, catalog: Catalog
) -> Iterator[Finding]:
    by_cause: dict[Node, tuple[Loss, list[User], list[Gap]]] = {}
    for loss, (cause, through) in _causes(proposal, losses).items():
        found, gaps = users.of(loss)
        _, all_found, all_gaps = by_cause.setdefault(folded(cause.node), (cause, [], []))
        all_found += [replace(user, through=(*through, *user.through)[-MOST_HOPS:]) for user in found]
        all_gaps += gaps + stated_gaps(catalog, [loss.node.key])
    for each in by_cause.values():
        yield from _finding(proposal, *each)


def _causes(proposal: Proposal, losses: Losses) -> dict[Loss, tuple[Loss, tuple[str, ...]]]:
    """For each loss, the one in changed code from which it follows, and the `SELECT *` views in between."""
    found: dict[Loss, tuple[Loss, tuple[str, ...]]] = {}
    for loss in losses.columns.values():
        chain = {loss: None}
        while loss not in found and (earlier := _earlier(proposal, losses, loss)) and earlier not in chain:
            chain[loss := earlier] = None
        cause, through = found.setdefault(chain.popitem()[0], (loss, ()))
        for later in reversed(chain):
            found[later] = cause, (through := (*through, later.node.key)[-MOST_HOPS:])
    return {loss: found[loss] for loss in losses.columns.values()}


def _earlier(proposal: Proposal, losses: Losses, loss: Loss) -> Loss | None:
    for edge in () if loss.by else lookups.edges_into(proposal.before, loss.node):
        node = Node(edge.source.key, loss.node.column) if edge.source.column == STAR else edge.source
        if earlier := losses.columns.get(folded(node)) or _loss_beneath_star(proposal, node):
            return earlier
    return None


def _loss_beneath_star(proposal: Proposal, node: Node) -> Loss | None:
    """A table whose columns were unknown turns out to lack one that is only named further down."""
    new = proposal.new_schema(node.key)
    if schema(proposal.before, node.key) or not new or str(node.column).lower() in map(str.lower, new):
        return None
    return Loss(node, next((each.process for each in proposal.new_writes.get(node.key, ())), None))


def _finding(proposal: Proposal, loss: Loss, users: Sequence[User], gaps: Sequence[Gap]) -> Iterator[Finding]:
    if not (users or gaps):
        return
    noun = "column" if loss.node.column else "table"
    if loss.unfilled:
        code, message = f"unwritten_{noun}", "is no longer written"
    elif loss.renamed_to:
        code, message = f"renamed_{noun}", "is renamed"
    else:
        code, message = f"removed_{noun}", "is removed"
    ordered = sorted(users, key=lambda u: (SUREST_FIRST.index(u.certainty), len(u.through), u.target or ""))
    yield Finding(
        "warning" if loss.harmless else severity_of(users),
        code,
        message,
        *loss.node,
        loss.renamed_to,
        loss.by and proposal.file_of(loss.by),
        users=tuple(dict.fromkeys(ordered)),
        gaps=tuple(dict.fromkeys(gaps)),
    )
