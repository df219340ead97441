"""One record in full, as `headwater catalog show` prints it."""

from typing import TYPE_CHECKING

from headwater.cli.output import (
    clock,
    duration,
    joined,
    print_table,
    say,
    say_lines,
    status,
    style,
)

if TYPE_CHECKING:
    from headwater.client.description import RecordDetails

_YES = {True: "yes", False: "no"}


def print_record(found: "RecordDetails") -> None:
    record = found.record
    unlinked = "" if record.in_graph else "; not in the graph"
    say(style(record.key, bold=True), f"  ({record.subtype}, {record.status}{unlinked})")
    say_lines(record.description or "", "  ")
    print_table([], ([style(name, dim=True), text] for name, text in _facts(found).items() if text), "  ")
    if record.schema:
        say()
        rows = ([c.name, c.type, _YES[c.required], _YES[c.nullable]] for c in record.schema)
        print_table(["Contract column", "Type", "Required", "Nullable"], rows, "  ")
    if found.columns:
        say()
        rows = ([c.column, ", ".join(c.tags), ", ".join(c.stops), c.description] for c in found.columns)
        print_table(["Column", "Tags", "Stops", "Description"], rows, "  ")
    if found.contract.breaches:
        say()
        for each in found.contract.breaches:
            say("  ", style("Breach: ", "red", bold=True), each.column and f"{each.column}: ", each.message)


def _facts(found: "RecordDetails") -> dict[str, object]:
    record, fresh, bounds = found.record, found.freshness, found.record.volume_bounds
    age = "" if fresh.age_seconds is None else f", written {duration(fresh.age_seconds)} ago"
    limits = {"at least": bounds.min_rows, "at most": bounds.max_rows} if bounds else {}
    return {
        "Owner": record.owner,
        "Unit": record.unit,
        "Tags": ", ".join(record.tags),
        "Access": record.access is not None and (", ".join(record.access) or "nobody"),
        "SLA": duration(record.freshness_sla_seconds),
        "Freshness": joined(status(fresh.status), age, fresh.reason and f" ({fresh.reason})"),
        "Rows": ", ".join(f"{words} {rows:,}" for words, rows in limits.items() if rows is not None),
        "Contract": " ".join(filter(None, (record.contract_version, record.contract_ref))),
        "Edited": record.edited and f"{', '.join(record.edited)} ({clock(record.updated_at)})",
    }
