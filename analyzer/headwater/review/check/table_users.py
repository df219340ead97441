"""Who still uses a table that a change takes away."""

from headwater.graph import lookups
from headwater.graph.facts import Node
from headwater.review.check.findings import User
from headwater.review.check.losses import Loss, comes_before
from headwater.review.check.proposal import Proposal
from headwater.review.check.succession import Succession


def table_users(proposal: Proposal, succession: Succession, loss: Loss) -> list[User]:
    key, after = loss.node.key, proposal.after
    if key not in after.entities.by_key:
        return []
    edges = lookups.edges_from(after, Node(key))
    # What a task selects has column edges only.
    readers = set(after.dataset(key).readers) - {edge.process.key for edge in edges}
    edges += [edge for edge in lookups.edges_of(after, readers) if edge.source.key == key]
    readers -= {edge.process.key for edge in edges}

    firsts = {(edge.process.key, edge.target.key): edge for edge in reversed(edges) if edge.target.key != key}
    edges = [edge for edge in firsts.values() if not comes_before(proposal, edge, loss)]
    users = [user for edge in edges for user in succession.user(edge, "dataset")]
    writers = [] if loss.unfilled else fillers(proposal, succession, key)
    others = _users(proposal, succession, readers - {user.process for user in writers}, "dataset")
    return users + [user for user in (*others, *writers) if user.process != loss.by]


def fillers(proposal: Proposal, succession: Succession, key: str) -> list[User]:
    """The processes that write a table's rows, and need another to create it."""
    writes = (each for each in lookups.writes_into(proposal.after, key) if not each.defines)
    needing = {each.process for each in writes if each.operation not in ("ddl", "drop")}
    return _users(
        proposal, succession, {each for each in needing if not succession.is_replaced(each, key)}, "write"
    )


def _users(proposal: Proposal, succession: Succession, processes: set[str], use: str) -> list[User]:
    staying = (
        proposal.after.processes.get(p) for p in sorted(processes) if not succession.is_wholly_replaced(p)
    )
    return [User.of(each, use, succession.certainty(each)) for each in staying if each]
