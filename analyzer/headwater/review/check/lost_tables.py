"""Finds the tables that a change drops, renames, or no longer makes."""

from collections.abc import Iterator

from headwater import sql
from headwater.graph import lookups
from headwater.graph.facts import Node
from headwater.graph.lookups import ProcessWrite
from headwater.model.dataset import Dataset, is_query
from headwater.model.edges import REFRESHING
from headwater.model.naming.spellings import namespace_identity
from headwater.review import code, names
from headwater.review.check.losses import Loss
from headwater.review.check.proposal import Proposal


def lost_tables(proposal: Proposal) -> dict[str, Loss]:
    taken = (*_in_lost_schemas(proposal), *_dropped(proposal))
    found = {loss.node.key: loss for loss in _abandoned(proposal)}
    found |= {loss.node.key: loss for loss in taken if not _is_made_anew(proposal, loss.node.key)}
    found |= {loss.node.key: loss for loss in _turned_temporary(proposal)}
    return {key: found[key] for key in sorted(found) if key in proposal.before.entities.by_key}


def _dropped(proposal: Proposal) -> Iterator[Loss]:
    """By a DROP or a RENAME that its file did not have."""
    for key, writes in proposal.new_writes.items():
        earlier = {(each.process, each.operation) for each in proposal.old_writes.get(key, ())}
        for write in writes:
            if write.operation == "drop" and (write.process, "drop") not in earlier:
                yield Loss(Node(key), write.process, _new_name(proposal, write))


def _new_name(proposal: Proposal, drop: ProcessWrite) -> str | None:
    renamed = {
        each.key for each in lookups.writes_of(proposal.after, [drop.process]) if each.operation == "rename"
    }
    heirs = (edge.target.key for edge in proposal.edges_now(drop.process) if edge.source == Node(drop.key))
    return next((key for key in heirs if key in renamed), None)


def _in_lost_schemas(proposal: Proposal) -> Iterator[Loss]:
    """The tables of a schema or a database that is dropped or renamed, which no statement names."""
    old, new = (
        {
            (key, namespace_identity(script.namespace), name)
            for key, scripts in code.scripts_of(graph, proposal.changed).items()
            for script in scripts
            if not sql.Outline(script.sql, script.dialect).uses.isdisjoint(("schema", "database"))
            for name in map(str.lower, code.analyzed(script).dropped_schemas)
        }
        for graph in (proposal.before, proposal.after)
    )
    for process, namespace, name in sorted(new - old):
        for key in proposal.before.entities.by_key:
            dataset = Dataset.from_key(key)
            if (
                f".{name}." in f".{dataset.name.lower()}"
                and namespace_identity(dataset.namespace) == namespace
            ):
                yield Loss(Node(key), process)


def _turned_temporary(proposal: Proposal) -> Iterator[Loss]:
    """A temporary table that its own script never reads still counts as a write."""
    old, new = (
        {
            (key, name)
            for key, scripts in code.scripts_of(graph, proposal.changed).items()
            for script in scripts
            for name in sql.Outline(script.sql, script.dialect).temporary
        }
        for graph in (proposal.before, proposal.after)
    )
    turned = new - old
    for key, writes in proposal.new_writes.items():
        for write in (each for each in writes if (each.process, names.table_word(key)) in turned):
            if key in proposal.old_writes and not any(each.defines for each in _other_files(proposal, key)):
                yield Loss(Node(key), write.process)


def _is_made_anew(proposal: Proposal, key: str) -> bool:
    return any(each.defines or each.operation == "rename" for each in proposal.new_writes.get(key, ()))


def _abandoned(proposal: Proposal) -> Iterator[Loss]:
    """Those that the files used to create or fill, and now do not."""
    for key, writes in proposal.old_writes.items():
        made = [each for each in writes if each.defines or each.operation in REFRESHING]
        is_kept = any(each.operation != "drop" for each in proposal.new_writes.get(key, ()))
        if not made or is_kept or is_query(key):
            continue
        others = _other_files(proposal, key)
        if any(each.defines for each in made) and not any(each.defines for each in others):
            yield Loss(Node(key), made[0].process, _successor(proposal, made[0].process))
        elif proposal.old_edges[key] and not _is_fed(proposal, key, others):
            yield Loss(Node(key), made[0].process, unfilled=True, harmless=bool(others))


def _other_files(proposal: Proposal, key: str) -> list[ProcessWrite]:
    writes = lookups.writes_into(proposal.after, key)
    return [
        each for each in writes if each.process not in proposal.changed and proposal.is_code(each.process)
    ]


def _is_fed(proposal: Proposal, key: str, writes: list[ProcessWrite]) -> bool:
    feeding = {edge.process.key for edge in lookups.edges_into(proposal.after, Node(key))}
    return any(each.operation in REFRESHING or each.process in feeding for each in writes)


def _successor(proposal: Proposal, process: str) -> str | None:
    """The one new table that the same file now defines."""
    defined = {each.key for each in lookups.writes_of(proposal.after, [process]) if each.defines}
    new = [key for key in defined if key not in proposal.before.entities.by_key]
    return new[0] if len(new) == 1 else None
