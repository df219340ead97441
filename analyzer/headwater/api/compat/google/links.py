"""Google's links: all the edges between one source and one target."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from headwater.api.compat.google.fqn import fqn_of, spellings
from headwater.api.compat.google.replies import DependencyInfo, LinkEnd
from headwater.api.compat.google.requests import EntityReference
from headwater.api.scoped.view import ScopedView
from headwater.api.scoped.walk import ScopedWalk
from headwater.api.scopes import Scope
from headwater.graph.facts import Node
from headwater.graph.walk import Link
from headwater.model.analysis import match_column
from headwater.model.errors import NotFoundError

Ends = tuple[str, str | None, str, str | None]  # the source's key and column, then the target's

COPY: list[DependencyInfo] = [{"dependencyType": "EXACT_COPY"}]
OTHER: list[DependencyInfo] = [{"dependencyType": "OTHER"}]


def roots_of(view: ScopedView, entities: Sequence[EntityReference]) -> list[Node]:
    """As in Google's API, a name that the store lacks is no error: it has no links."""
    view.caller.require(Scope.COLUMNS, when=any(entity.field for entity in entities))
    return list(filter(None, (find_node(view, each.fully_qualified_name, each.field) for each in entities)))


def find_node(view: ScopedView, fqn: str, field: Sequence[str]) -> Node | None:
    """A nested path stands for its top-level column, unless a producer reported the path as a column."""
    key = next(filter(None, map(view.find, spellings(fqn))), None)
    if key is None or not field:
        return Node(key) if key else None
    known = [each.name for each in view.columns([key])[key]] if len(field) > 1 else []
    paths = (".".join(field[:length]) for length in range(len(field), 1, -1))
    try:
        return view.node(key, next((path for path in paths if match_column(path, known)), field[0]))
    except NotFoundError:
        return None


def ends_of(walk: ScopedWalk, step: Link) -> Ends:
    source, target = walk.ends(step)
    return *source, *target


def by_ends(walk: ScopedWalk) -> dict[Ends, list[Link]]:
    links = defaultdict(list)
    for step in walk.steps:
        links[ends_of(walk, step)].append(step)
    return links


@lru_cache(maxsize=1 << 15)
def link_end(key: str, column: str | None) -> LinkEnd:
    """It is shared between replies, so must not be changed."""
    fqn = fqn_of(key)
    return {"fullyQualifiedName": fqn} if column is None else {"fullyQualifiedName": fqn, "field": [column]}
