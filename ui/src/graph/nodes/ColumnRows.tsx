import { ChevronDown, ChevronLeft, ChevronRight } from "lucide-react";
import type { CSSProperties } from "react";
import type { DiagramNode, ColumnRow } from "../../api/types";
import { shortened } from "../../lib/titles";
import { StateIcon } from "../../components/Badges";
import { ColumnTagBadge } from "../../components/ColumnTagBadge";
import { LaggingSearchField } from "../../components/SearchField";
import { go } from "../../state/address";
import { toBrowsing, type Browsing } from "../../state/navigation";
import { lettersInRow, ROW, type Rows } from "../cards";
import { useControls } from "../controls";
import type { Highlight } from "./flowNodes";

interface Props {
  node: DiagramNode;
  dataset: string;
  rows: Rows;
  highlights: Map<string, Highlight>;
}

export function ColumnRows({ node, dataset, rows, highlights }: Props) {
  const controls = useControls();
  const names = shortened(rows.shown.map(ownName), lettersInRow(node));
  return (
    <>
      <div
        className="columns nodrag"
        style={{ height: rows.slots * ROW }}
        onPointerLeave={() => controls.preview()}
      >
        {rows.shown.map((column) => {
          const [place, highlight] = [
            { key: dataset, column: column.name },
            highlights.get(column.name.toLowerCase()),
          ];
          const isHeld = highlight === "held";
          const isThere = column.change !== "removed";
          return (
            <div
              key={column.name}
              className="column-row"
              style={{ "--depth": column.depth } as CSSProperties}
            >
              {column.unfolded !== null && (
                <button
                  className="unfold"
                  aria-label={`Fields of ${column.name}`}
                  aria-expanded={column.unfolded}
                  onClick={() => controls.unfold(node.id, column.name, !column.unfolded)}
                >
                  {column.unfolded ? <ChevronDown /> : <ChevronRight />}
                </button>
              )}
              <button
                className={`column ${highlight ?? ""} ${column.change ?? ""}`}
                aria-label={`Column ${column.name}`}
                aria-pressed={isHeld}
                disabled={!isThere}
                onClick={() => controls.hold(node.id, isHeld ? undefined : place)}
                onPointerEnter={() => controls.preview(isThere ? place : undefined)}
              >
                <Cells column={column} shown={names.get(ownName(column))} />
              </button>
            </div>
          );
        })}
        {!rows.shown.length && <p className="column muted">No column fits.</p>}
      </div>
      {rows.pager && <Pager node={node.id} {...rows.pager} />}
    </>
  );
}

/** A field's name, without those of the structs around it. */
const ownName = ({ name, depth }: ColumnRow) => (depth ? name.slice(name.lastIndexOf(".") + 1) : name);

function Cells({ column, shown }: { column: ColumnRow; shown?: string }) {
  const { name, type, description, change, tags, unfolded } = column;
  return (
    <>
      {change && <StateIcon state={change} />}
      <span className="column-name clip" title={[name, description].filter(Boolean).join("\n")}>
        {shown}
      </span>
      {tags.slice(0, 2).map((tag) => (
        <ColumnTagBadge key={tag.name} tag={tag} />
      ))}
      {tags.length > 2 && <span className="muted">+{tags.length - 2}</span>}
      <span className="column-type clip">
        {(unfolded === null ? type : type?.split(/[<(]/)[0])?.toLowerCase()}
      </span>
    </>
  );
}

function Pager({ node, find, page, pages }: { node: string } & NonNullable<Rows["pager"]>) {
  const browse = (node: string, state: Browsing) => go(toBrowsing(node, state), "replace");
  return (
    <div className="pager nodrag nopan">
      <LaggingSearchField
        placeholder="Find a column"
        text={find}
        onText={(text) => browse(node, { find: text, page: 0 })}
      />
      <button
        aria-label="Previous columns"
        disabled={page === 0}
        onClick={() => browse(node, { find, page: page - 1 })}
      >
        <ChevronLeft />
      </button>
      {page + 1}/{pages}
      <button
        aria-label="Next columns"
        disabled={page + 1 === pages}
        onClick={() => browse(node, { find, page: page + 1 })}
      >
        <ChevronRight />
      </button>
    </div>
  );
}
