// Where the explorer stands in Airflow, when it is one of Airflow's tabs.

export interface AirflowPlace {
  dag: string;
  task?: string;
  group?: string;
  run?: string;
  map?: number;
}

const PAGE =
  /\/dags\/([^/]+)(?:\/runs\/([^/]+))?(?:\/tasks\/(?:group\/([^/]+)|([^/]+)(?:\/mapped\/(\d+))?))?\/plugin\/lineage_/;

/** Airflow's page, when the explorer is in one of its frames. */
export const host = window.frameElement?.ownerDocument.documentElement;

/** Whether the frame is a tab of a DAG, a run or a task, and not the page of Airflow's navigation entry. */
export const isTab = PAGE.test(host?.ownerDocument.location.pathname ?? "");

/** Airflow leaves in the placeholders that do not apply. */
export function airflowPlaceOf(address: URLSearchParams): AirflowPlace | undefined {
  const [dag, task, group, run, map] = ["dag", "task", "group", "run", "map"].map(
    // Older releases do not escape the + of a run's time zone, and no id holds a space.
    (name) =>
      address
        .get(name)
        ?.replace(/^\{[A-Z_]+\}$/, "")
        .replaceAll(" ", "+") || undefined,
  );
  return dag ? { dag, task, group, run, map: /^\d+$/.test(map ?? "") ? Number(map) : undefined } : undefined;
}

export const nameOfPlace = ({ dag, task, group, map }: AirflowPlace) =>
  (task ?? group ?? dag) + (map === undefined ? "" : `[${map}]`);

/** The place in the address of one of Airflow's pages. */
export function placeInPath(path: string): AirflowPlace | undefined {
  const [, dag, run, group, task, map] = (PAGE.exec(path) ?? []).map(
    (part) => part && decodeURIComponent(part),
  );
  return dag ? { dag, task, group, run, map: map ? Number(map) : undefined } : undefined;
}

/**
 * Airflow's own address says what a tab is about. The frame's lacks a task group, and after Back it may be
 * that of the tab before: Airflow adds an entry to the history for its page, and another for the frame.
 */
export function followAirflow(): void {
  const page = host?.ownerDocument.defaultView;
  const address = new URLSearchParams(location.search);
  const [wanted, shown] = [page && placeInPath(page.location.pathname), airflowPlaceOf(address)];
  if (!wanted || JSON.stringify(wanted) === JSON.stringify(shown)) return;
  const parts = Object.entries(wanted).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, `${value}`]],
  );
  history.replaceState(null, "", `?${new URLSearchParams(parts).toString()}`);
}
