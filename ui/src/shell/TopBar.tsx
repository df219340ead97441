import { Moon, Sun } from "lucide-react";
import { useSummary } from "../api/queries";
import { label, number } from "../lib/format";
import { Badge } from "../components/Badges";
import { Button } from "../components/Button";
import { Link } from "../components/Link";
import type { Tone } from "../components/icons";
import { useParameter } from "../state/address";
import { host, isTab } from "../state/airflow";
import { NO_PIVOT, NO_PLACE, toPage } from "../state/navigation";
import { Account } from "./Account";
import { usePages } from "./pages";
import { PivotSearch } from "./PivotSearch";
import { chooseTheme, useIsDark } from "./theme";
import { VersionPicker } from "./VersionPicker";

export function TopBar() {
  const [pages, summary, isDark] = [usePages(), useSummary().data, useIsDark()];
  const badges: Record<string, { count?: number | null; tone: Tone }> = {
    freshness: { count: summary?.stale, tone: "bad" },
    problems: { count: summary?.problems, tone: "warn" },
  };
  const other = isDark ? "light" : "dark";
  return (
    <header className="top-bar">
      <Link
        className="brand"
        to={{ ...NO_PIVOT, compare: null, ...(!isTab && NO_PLACE) }}
        aria-label="Headwater"
      >
        <img src={`assets/icon${isDark ? "-dark" : ""}.svg`} alt="" />
        <span>Headwater</span>
      </Link>
      <nav className="tabs" aria-label="Pages">
        <Tab title="Lineage" />
        {pages.map(({ name }) => (
          <Tab key={name} title={label(name)} page={name} {...badges[name]} />
        ))}
      </nav>
      <PivotSearch />
      <VersionPicker />
      {!host && (
        <Button
          look="quiet"
          icon={isDark ? Sun : Moon}
          title={`Switch to the ${other} theme`}
          onClick={() => chooseTheme(other)}
        />
      )}
      <Account />
    </header>
  );
}

function Tab({
  title,
  page,
  count,
  tone,
}: {
  title: string;
  page?: string;
  count?: number | null;
  tone?: Tone;
}) {
  return (
    <Link to={toPage(page)} aria-current={useParameter("page") === page ? "page" : undefined}>
      {title}
      {count ? <Badge tone={tone}>{number(count)}</Badge> : null}
    </Link>
  );
}
