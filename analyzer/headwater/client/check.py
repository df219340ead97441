"""The check of a change, against a store or a git revision."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from headwater.client.store import Store
from headwater.model.errors import InputError
from headwater.review.check import run
from headwater.review.check.acceptance import Acceptance
from headwater.review.check.base import baseline
from headwater.review.check.files import propose
from headwater.review.check.run import Check


def check(
    store: Store,
    paths: Sequence[str | os.PathLike[str]],
    dialect: str | None,
    namespace: str | None,
    base: str | None,
    accept: Iterable[str],
    states: Sequence[str | os.PathLike[str]],
    tracked_only: bool,
    workers: int,
) -> Check:
    accepted = list(map(Acceptance.parse, accept))

    def against(built: Store, gone: Iterable[Path] = (), left_out: Sequence[Path] = ()) -> Check:
        view = built.view()
        proposal = propose(view.graph, built.project, [*paths, *gone], dialect, namespace, left_out)
        return run.check(built.catalog(view), proposal, accepted)

    if base is None:
        if states or tracked_only:
            raise InputError("--state and --tracked go with --base. Give a git revision, or leave them out.")
        if not store.view().graph.entities.by_key:
            raise InputError(
                f"The store {store.location} is empty, so any change would pass. Build it from the main "
                "branch first, name another with --store, or compare with a git revision by --base."
            )
        return against(store)
    with baseline(store.project, map(Path, paths), base, [*map(Path, states)], tracked_only) as old:
        scratch = Store(old.store, old.then)
        if old.then.settings.get("sources"):
            scratch.build((), dialect, namespace, workers=workers)
        if old.paths:
            scratch.build(old.paths, dialect, namespace, workers=workers)
        return replace(against(Store(old.store, old.now), old.gone, old.untracked), base=base)
