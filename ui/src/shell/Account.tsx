import { CircleUser, LockKeyhole, LogOut } from "lucide-react";
import { ApiError } from "../api/client";
import { useMe, useOverview } from "../api/queries";
import { Button } from "../components/Button";
import { EmptyState } from "../components/Feedback";
import { Popover } from "../components/Popover";
import { Facts } from "../components/Section";
import { discardDraft } from "../state/draft";

export function Account() {
  const { name, scopes, in_airflow } = useOverview();
  return (
    <Popover name={`Signed in as ${name}`} button={{ icon: CircleUser, look: "quiet" }}>
      {() => (
        <div className="popover-body stack">
          <Facts of={{ "Signed in as": <b>{name}</b>, May: scopes.join(", ") }} />
          {in_airflow ? <p className="muted small">This is your login to Airflow.</p> : <SignOut />}
        </div>
      )}
    </Popover>
  );
}

function SignOut() {
  const signOut = () => {
    discardDraft();
    void fetch("api/v1/auth/sign-out", { method: "POST" }).finally(() => location.reload());
  };
  return (
    <Button icon={LogOut} onClick={signOut}>
      Sign out
    </Button>
  );
}

/** Stands in for everything, so that nothing which was loaded earlier stays on the screen. */
export function AccessDenied({ error }: { error: ApiError }) {
  const me = useMe(error.status === 403).data;
  if (error.status === 401)
    return (
      <EmptyState icon={LockKeyhole} tone="warn" title="You are signed out">
        <p className="muted">Your login has ended, or your token was revoked.</p>
        <Button look="primary" onClick={() => location.reload()}>
          Sign in
        </Button>
      </EmptyState>
    );
  return (
    <EmptyState icon={LockKeyhole} tone="warn" title="You may not see lineage">
      <p className="muted" role="alert">
        {error.message} {me?.in_airflow && "In Airflow, that takes the permission to read assets."}
      </p>
      {me?.in_airflow === false && <SignOut />}
    </EmptyState>
  );
}
