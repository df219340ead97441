// The icon and tone of each subtype and status. Every one has an icon, so colour is never the only signal.
import {
  Archive,
  Ban,
  Box,
  Building2,
  CircleCheck,
  CircleDashed,
  CircleQuestionMark,
  CircleX,
  Clock,
  Cog,
  Columns3,
  Database,
  Eye,
  FileCode,
  FileText,
  Folder,
  Handshake,
  Hourglass,
  CircleDot,
  LayoutDashboard,
  LoaderCircle,
  Minus,
  Package,
  Pencil,
  Play,
  Plus,
  Radio,
  ScanSearch,
  Server,
  SkipForward,
  Table2,
  TimerOff,
  TriangleAlert,
  User,
  Workflow,
  type LucideIcon,
} from "lucide-react";

export type Tone = "muted" | "accent" | "good" | "warn" | "bad" | "violet" | "pink";
export type TonedIcon = readonly [icon: LucideIcon, tone: Tone];

const lookUp = (looks: Record<string, TonedIcon>, otherwise: TonedIcon) => {
  const known = new Map(Object.entries(looks));
  return (name: string) => known.get(name) ?? otherwise;
};

export const subtypeIcon = lookUp(
  {
    table: [Table2, "accent"],
    view: [Eye, "accent"],
    materialized_view: [Eye, "accent"],
    column: [Columns3, "accent"],
    file: [FileText, "warn"],
    stage: [Package, "warn"],
    topic: [Radio, "warn"],
    query: [ScanSearch, "muted"],
    dashboard: [LayoutDashboard, "pink"],
    namespace: [Server, "muted"],
    database: [Database, "muted"],
    schema: [Folder, "muted"],
    dag: [Workflow, "violet"],
    task: [Play, "violet"],
    job: [Cog, "violet"],
    dbt_model: [FileCode, "violet"],
    logged_query: [ScanSearch, "violet"],
    view_definition: [FileCode, "violet"],
    catalog_entry: [Pencil, "violet"],
    sql_file: [FileCode, "violet"],
    user: [User, "pink"],
    unit: [Building2, "pink"],
    agreement: [Handshake, "good"],
  },
  [Box, "muted"],
);

/** Of an entity's status, a dataset's freshness, a run's state or a change between versions. */
export const stateIcon = lookUp(
  {
    imported: [CircleDot, "muted"],
    draft: [CircleDashed, "violet"],
    pending: [Hourglass, "warn"],
    rejected: [CircleX, "bad"],
    approved: [CircleCheck, "good"],
    deprecated: [Archive, "warn"],
    expired: [TimerOff, "muted"],
    disabled: [Ban, "muted"],

    fresh: [Clock, "good"],
    written: [Clock, "muted"],
    stale: [TriangleAlert, "bad"],

    running: [LoaderCircle, "accent"],
    complete: [CircleCheck, "good"],
    failed: [CircleX, "bad"],
    aborted: [Ban, "warn"],
    skipped: [SkipForward, "muted"],

    added: [Plus, "good"],
    removed: [Minus, "bad"],
    changed: [Pencil, "warn"],
  },
  [CircleQuestionMark, "muted"],
);
