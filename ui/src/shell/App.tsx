import { useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { ApiError } from "../api/client";
import { OverviewContext, useOverviewQuery, useDiagram } from "../api/queries";
import { useFollowingStore } from "../api/status";
import { Explorer } from "../graph/Explorer";
import { label } from "../lib/format";
import { labelOfKey } from "../lib/names";
import { useTimeZone } from "../lib/time";
import { StartPage } from "../pages/StartPage";
import { RecordEditor } from "../components/EditRecord";
import { Loading, Notice, Unreachable } from "../components/Feedback";
import { useAddress, useParameter } from "../state/address";
import { isTab } from "../state/airflow";
import { AccessDenied } from "./Account";
import { ConfirmReset } from "./ConfirmReset";
import { usePages } from "./pages";
import { TopBar } from "./TopBar";

export function App() {
  const [error, queries] = [useFollowingStore(), useQueryClient()];
  const refusal = error instanceof ApiError && error.isDenied ? error : undefined;
  useEffect(() => {
    if (refusal)
      queries.removeQueries({ predicate: ({ queryKey }) => !["status", "me"].includes(`${queryKey[0]}`) });
  }, [refusal, queries]);
  const zone = useTimeZone();
  return refusal ? <AccessDenied error={refusal} /> : <SignedIn key={zone} />;
}

function SignedIn() {
  const overview = useOverviewQuery();
  const [page, pivot, dag] = [useParameter("page"), useParameter("pivot"), useParameter("dag")];
  const compare = useParameter("compare");
  const hasGraph = !page && Boolean(pivot ?? dag ?? compare);
  useDiagram(useAddress(), hasGraph); // asked for now, so as not to wait for the overview

  useEffect(() => {
    const subject = page ? label(page) : pivot && labelOfKey(pivot).name;
    document.title = subject ? `${subject} · Headwater` : "Headwater";
  }, [page, pivot]);

  if (!overview.data) return overview.error ? <Unreachable error={overview.error} /> : <Loading />;
  return (
    <OverviewContext value={overview.data}>
      <ConfirmReset>
        <RecordEditor>
          <div className="app">
            {/* A tab's frame is small, and Airflow has its own bar above it. */}
            {!(isTab && dag && !page) && <TopBar />}
            {overview.data.notices.map(({ code, subject, message, remedy }) => (
              <Notice key={`${code} ${subject}`} tone="bad">
                <b>{message}</b> {remedy}
              </Notice>
            ))}
            <main>{hasGraph ? <Explorer /> : <CurrentPage name={page} />}</main>
          </div>
        </RecordEditor>
      </ConfirmReset>
    </OverviewContext>
  );
}

function CurrentPage({ name }: { name?: string }) {
  const Shown = usePages().find((each) => each.name === name)?.component ?? StartPage;
  return <Shown />;
}
