"""What a job has said of a dataset stands until a later run says otherwise, as OpenLineage's facets do.

A schema is not handed on, since one that is out of date would hide columns from `SELECT *`. Nor is a
declaration, which is whole each time: what its author took out is gone.
"""

from collections.abc import Mapping
from dataclasses import replace

from headwater.build.derive.lineage import CaptureLineage

_HANDED_ON = ("owner", "description", "tags", "column_notes", "freshness_sla_seconds")


def hand_on(newest_first: Mapping[int, CaptureLineage]) -> set[int]:
    """Fill the gaps in each dataset's newest mention, and give the numbers of the lineages that did."""
    heirs: dict[tuple[str, str | None], tuple[CaptureLineage, int] | None] = {}
    donors = set()
    for number, lineage in newest_first.items():
        for place, (resolved, mention, *_) in enumerate(lineage.mentions):
            topic = resolved.identity, mention.use
            if (heir := heirs.setdefault(topic, (lineage, place))) and heir[0] is lineage:
                heirs[topic] = lineage, place  # the last is the event's own; those before it are its SQL's
            elif heir:
                named = heir[0].mentions[heir[1]]
                gaps = (name for name in _HANDED_ON if not getattr(named.mention, name))
                if handed := {name: getattr(mention, name) for name in gaps if getattr(mention, name)}:
                    heir[0].mentions[heir[1]] = named._replace(mention=replace(named.mention, **handed))
                    donors.add(number)
            if mention.declared or mention.withdraws:
                heirs[topic] = None
    return donors
