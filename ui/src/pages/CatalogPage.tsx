import { ArrowDown, ArrowUp, ChevronLeft, ChevronRight, Columns3, SearchX, X } from "lucide-react";
import { useCatalog } from "../api/queries";
import type { RecordRow } from "../api/types";
import { exactly, number, plural } from "../lib/format";
import { useSettled } from "../lib/useSettled";
import { Badge, FreshnessBadge, StateBadge, SubtypeTile, TagBadges } from "../components/Badges";
import { Button } from "../components/Button";
import { EditRecord } from "../components/EditRecord";
import { EmptyState, Loaded } from "../components/Feedback";
import { Link } from "../components/Link";
import { KeyName } from "../components/Name";
import { SearchField } from "../components/SearchField";
import { go, useParameter } from "../state/address";
import { toPage, toPivot } from "../state/navigation";
import { Page } from "./Page";

const PAGE_SIZE = 50;
const ORDERS = ["name", "owner", "sla", "freshness"] as const;

export function CatalogPage() {
  const [text = "", owner, tag] = [useParameter("q"), useParameter("owner"), useParameter("tag")];
  const [order, from] = [useParameter("sort"), useParameter("from")];
  const offset = Math.max(Number.parseInt(from ?? "") || 0, 0);
  const sort = ORDERS.find((each) => each === order?.replace("-", "")) ?? (text ? undefined : "name");
  const descending = order?.startsWith("-");
  const query = useCatalog({ q: useSettled(text), owner, tag, sort, descending, offset, limit: PAGE_SIZE });
  return (
    <Page
      title="Catalog"
      lead="Every dataset, with its owner, tags and freshness SLA. An edit here outranks what a DAG declares."
    >
      <div className="row list-tools">
        <div className="grow">
          <SearchField
            placeholder="Search names, descriptions, owners and tags"
            value={text}
            onText={(q) => go({ q, from: null }, "replace")}
          />
        </div>
        {Object.entries({ owner, tag }).map(
          ([name, value]) =>
            value && (
              <Link
                key={name}
                className="button"
                to={{ [name]: null, from: null }}
                title={`Stop filtering by ${name}`}
              >
                {name}: {value}
                <X />
              </Link>
            ),
        )}
        {query.data && (
          <Pagination offset={offset} shown={query.data.records.length} total={query.data.total} />
        )}
      </div>
      <Loaded query={query}>
        {({ records, total, corrected }) =>
          total === 0 ? (
            <EmptyState icon={SearchX} tone="muted" title="No dataset fits" />
          ) : (
            <>
              {corrected && <p className="muted">Nothing fits that. These fit “{corrected}”.</p>}
              <table className="table catalog">
                <thead>
                  <tr>
                    <SortHeader by="name" title="Dataset" />
                    <SortHeader by="owner" title="Owner" />
                    <th>Tags</th>
                    <SortHeader by="sla" title="SLA" />
                    <SortHeader by="freshness" title="Freshness" />
                    <th aria-label="Edit" />
                  </tr>
                </thead>
                <tbody>
                  {records.map((record) => (
                    <Row key={record.key} record={record} />
                  ))}
                </tbody>
              </table>
            </>
          )
        }
      </Loaded>
    </Page>
  );
}

function Pagination({ offset, shown, total }: { offset: number; shown: number; total: number }) {
  const turnTo = (from: number) => {
    go({ from: from > 0 ? String(from) : null });
    document.querySelector(".page")?.scrollTo({ top: 0 });
  };
  const range = shown < total && `${shown ? `${number(offset + 1)}–${number(offset + shown)}` : "None"} of `;
  return (
    <>
      <span className="muted small" role="status">
        {range}
        {plural(total, "dataset")}
      </span>
      <Button
        icon={ChevronLeft}
        title="Previous page"
        disabled={!offset}
        onClick={() => turnTo(Math.min(offset, total) - PAGE_SIZE)}
      />
      <Button
        icon={ChevronRight}
        title="Next page"
        disabled={offset + PAGE_SIZE >= total}
        onClick={() => turnTo(offset + PAGE_SIZE)}
      />
    </>
  );
}

function SortHeader({ by, title }: { by: (typeof ORDERS)[number]; title: string }) {
  const order = useParameter("sort");
  const way = order === by ? "ascending" : order === `-${by}` ? "descending" : undefined;
  return (
    <th aria-sort={way}>
      <button className="row" onClick={() => go({ sort: order === by ? `-${by}` : by, from: null })}>
        {title}
        {way && (way === "ascending" ? <ArrowUp /> : <ArrowDown />)}
      </button>
    </th>
  );
}

function Row({ record }: { record: RecordRow }) {
  const { key, subtype, status, description, owner, tags, column_tags, freshness_sla_seconds: sla } = record;
  return (
    <tr>
      <td>
        <div className="row">
          <Link className="row dataset" to={toPivot(key)}>
            <SubtypeTile subtype={subtype} />
            <KeyName of={key} />
          </Link>
          {status !== "imported" && status !== "approved" && <StateBadge state={status} />}
          <span className="grow clip muted small" title={description ?? ""}>
            {description}
          </span>
        </div>
      </td>
      <td className="wrap">
        {owner && (
          <Link className="plain-link" to={{ owner, from: null }}>
            {owner}
          </Link>
        )}
      </td>
      <td>
        <div className="row wrapping">
          {tags.map((tag) => (
            <Link key={tag} className="row" to={{ tag, from: null }}>
              <TagBadges tags={[tag]} />
            </Link>
          ))}
          {column_tags.map((tag) => (
            <Link key={`${tag} column`} className="row" to={{ ...toPage("tags"), tag, q: key }}>
              <Badge tone="violet" title={`Some of its columns are tagged ${tag}`}>
                <Columns3 />
                <span className="clip">{tag}</span>
              </Badge>
            </Link>
          ))}
        </div>
      </td>
      <td>{sla !== null && exactly(sla)}</td>
      <td>
        <FreshnessBadge age={record.freshness} />
      </td>
      <td>
        <EditRecord of={key} look="quiet" />
      </td>
    </tr>
  );
}
