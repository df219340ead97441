"""The runs behind a tab in Airflow."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel

from headwater.api.dependencies import StoreDep, needs
from headwater.api.replies import Reply
from headwater.api.scopes import Scope
from headwater.client.runs import RunDetails, RunFilter

router = APIRouter(dependencies=needs(Scope.RUNS, Scope.PROCESSES))

_MOST_RUNS = 200


class AirflowPlace(BaseModel):
    dag: str | None = None
    task: str | None = None
    group: str | None = None
    run: str | None = None
    map: int | None = None

    def run_filter(self) -> RunFilter:
        return RunFilter(self.run or "", self.dag, self.task, self.group, self.map)


class RunList(Reply):
    runs: list[RunDetails]  # oldest first; where some are left out, the failed ones are kept
    total: int


@router.get("/runs")
def list_runs(store: StoreDep, place: Annotated[AirflowPlace, Query()]) -> RunList:
    runs, total = store.view().runs(place.run_filter(), _MOST_RUNS, keep_failed=True)
    return RunList(runs=runs, total=total)
