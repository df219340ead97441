"""OpenLineage events, from the plugin or any other producer: JSON values -> events -> runs."""

from headwater.sources.openlineage.event import checked_event, parse_event, weight
from headwater.sources.openlineage.runs import accumulate

__all__ = ["accumulate", "checked_event", "parse_event", "weight"]
