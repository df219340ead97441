"""Which entities are shown, and in which nodes, given the pivots and the sides that the user has opened."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Literal, NamedTuple

from headwater.catalog import ids
from headwater.catalog.entities import SHAPE_OF, Entity, Side
from headwater.catalog.neighbourhood import Neighbourhood
from headwater.model.digests import number_for

MOST_SHOWN = 1000
_PAGE = 12
_MOST_FOR_TWO_HOPS = 20
_FLOW: tuple[Side, ...] = ("inputs", "outputs")


class Opening(NamedTuple):
    """How many of a side's neighbours to show, among those whose names hold `find`. With 0 it is shut."""

    size: int = 0
    find: str = ""
    kept: frozenset[str] = frozenset()  # those that earlier searches found, or the structs that are unfolded


class Placement(NamedTuple):
    """One node. An entity has one in each parent that nests it, and the first has its own short id."""

    id: str
    entity: Entity
    parent: str | None  # the id of the node around it


@lru_cache(maxsize=8192)
def short_id(text: str) -> str:
    """Short enough for addresses, and the same in every diagram."""
    return f"{number_for(text) % 16**10:010x}"


class Expansion:
    """`seeds` always show. `depth` is how many hops open around them by themselves; None picks one or two."""

    def __init__(
        self,
        neighbourhood: Neighbourhood,
        seeds: Sequence[str],
        depth: int | None,
        openings: Mapping[tuple[str, str], Opening],
        extras: Sequence[str] = (),
    ) -> None:
        self.neighbourhood, self._openings = neighbourhood, dict(openings)
        self.shown: dict[str, Entity] = {}
        self.places: dict[str, list[Placement]] = {}  # by entity id
        self.is_cut = False
        self._show(seeds)
        seeds = list(self.shown)
        self._show_families(seeds)
        self._open_around(seeds, depth)
        self._show(extras)
        while self._show(self._place_all()):
            pass

    def opening(self, place: Placement, side: Side | Literal["fields"]) -> Opening:
        return self._openings.get((place.id, side), Opening())

    def has_columns_open(self, place: Placement, usually: bool) -> bool:
        return self._openings.get((place.id, "columns"), Opening(usually)).size > 0

    def fitting(self, place: Placement, side: Side) -> Iterator[str]:
        """The ids of the neighbours that the side's search lets through."""
        words = self.opening(place, side).find.lower().split()
        neighbours = self.neighbourhood.side(place.entity.id, side).shown
        return (
            id for id, (first, *_) in neighbours.items() if all(w in first.entity.name.lower() for w in words)
        )

    def page(self, place: Placement, side: Side) -> list[str]:
        size, _, kept = self.opening(place, side)
        neighbours = self.neighbourhood.side(place.entity.id, side).shown if size and kept else ()
        earlier = [id for id in neighbours if short_id(id) in kept]
        return [*earlier, *islice(self.fitting(place, side), min(size, MOST_SHOWN + 1))]

    def facing(self, id: str, side: Side, other: str) -> list[Placement]:
        """The nodes of an entity that a neighbour attaches to: those opened towards it, else the first."""
        places = self._places_of(id)
        if len(places) == 1:
            return places
        return [place for place in places if other in self.page(place, side)] or places[:1]

    def _show(self, wanted: Iterable[str]) -> bool:
        new = self.neighbourhood.entities(id for id in dict.fromkeys(wanted) if id not in self.shown)
        room = MOST_SHOWN - len(self.shown)
        self.is_cut |= len(new) > room
        self.shown |= {each.id: each for each in new[:room]}
        self.neighbourhood.load(each.id for each in new[:room])
        return bool(new[:room])

    def _show_families(self, level: list[str]) -> None:
        """A pivot is drawn within all that nests it."""
        while level:
            unshut = (id for id in level if (short_id(id), "parents") not in self._openings)
            level = [
                parent for id in unshut for parent in self._nesting(id)[:_PAGE] if parent not in self.shown
            ]
            self._show(level)
            level = [id for id in level if id in self.shown]

    def _open_around(self, seeds: list[str], depth: int | None) -> None:
        """The user's own openings win. They have no say in the choice of depth, which must not flicker."""
        for id in seeds if depth != 0 else ():
            for side in SHAPE_OF:
                self._openings.setdefault((short_id(id), side), Opening(_PAGE))
            # People reach data through agreements, so one alone says nothing of who has access to what.
            for parent in islice(self.neighbourhood.side(id, "parents").shown, _PAGE):
                if ids.parse(parent).kind == ids.AGREEMENT:
                    self._openings.setdefault((short_id(parent), "children"), Opening(_PAGE))
        seen = {side: set(seeds) for side in _FLOW}
        frontier = dict.fromkeys(_FLOW, seeds)
        for _ in range(1, 2 if depth is None else depth):
            frontier = {way: self._beyond(frontier[way], way, seen[way]) for way in _FLOW}
            if depth is None:
                furthest = [self._beyond(frontier[way], way, seen[way]) for way in _FLOW]
                if sum(map(len, [*frontier.values(), *furthest])) > _MOST_FOR_TWO_HOPS:
                    return
            for way in _FLOW:
                for id in frontier[way]:
                    self._openings.setdefault((short_id(id), way), Opening(_PAGE))
            if sum(map(len, seen.values())) > MOST_SHOWN:
                return

    def _beyond(self, level: list[str], side: Side, seen: set[str]) -> list[str]:
        self.neighbourhood.load(level)
        pages = (islice(self.neighbourhood.side(id, side).shown, _PAGE) for id in level)
        found = [id for id in dict.fromkeys(id for page in pages for id in page) if id not in seen]
        seen.update(found)
        return found

    def _place_all(self) -> list[str]:
        """Give each shown entity its nodes, and list what their open sides ask for."""
        self.places = {}
        places = [place for id in self.shown for place in self._places_of(id)]
        return [id for place in places for side in SHAPE_OF for id in self.page(place, side)]

    def _places_of(self, id: str) -> list[Placement]:
        if id not in self.places:
            self.places[id] = []  # so that, in a cycle of parents, the last is not nested in the first
            parents = [
                each for each in self._nesting(id) if each in self.shown and self.places.get(each) != []
            ]
            if len(parents) > 1:
                parents.sort(key=list(self.shown).index)
            around = [place.id for parent in parents for place in self.facing(parent, "children", id)]
            own, entity = short_id(id), self.shown[id]
            repeats = (Placement(f"{own}-{short_id(node)[:4]}", entity, node) for node in around[1:])
            self.places[id] = [Placement(own, entity, around[0] if around else None), *repeats]
        return self.places[id]

    def _nesting(self, id: str) -> list[str]:
        parents = self.neighbourhood.side(id, "parents").shown
        return [parent for parent, ways in parents.items() if any(each.nested for each in ways)]
