// Short names for the generated types.
import type { components, operations } from "./schema";

type Schemas = components["schemas"];
type QueryOf<Id extends keyof operations> = NonNullable<operations[Id]["parameters"]["query"]>;

export type Affected = Schemas["Affected"];
/** Its title tells it from the other nodes of its diagram. */
export type DiagramNode = Schemas["DiagramNode"] & { title: string };
export type CausePage = Schemas["CausePage"];
export type ColumnPath = Schemas["ColumnPath"];
export type ColumnRow = Schemas["ColumnRow"];
export type ColumnUse = Schemas["ColumnUse"];
export type Coverage = Schemas["Coverage"];
export type Details = Schemas["Details"];
export type DiagramEdge = Schemas["DiagramEdge"];
export type Diff = Schemas["Diff"];
export type Entity = Schemas["Entity"];
export type Failure = Schemas["Failure"];
export type Freshness = Schemas["Freshness"];
export type Impact = Schemas["Impact"];
export type Me = Schemas["Me"];
export type Gap = Schemas["Gap"];
export type Overflow = Schemas["Overflow"];
export type Overview = Schemas["Overview"];
export type PathLink = Schemas["PathLink"];
export type Diagram = Omit<Schemas["Diagram"], "nodes"> & { nodes: DiagramNode[] };
export type Problem = Schemas["ListedProblem"];
export type ProcessBrief = Schemas["ProcessBrief"];
export type Proof = Schemas["Proof"];
export type CodeExcerpt = Schemas["CodeExcerpt"];
export type RecordEdit = Schemas["RecordEdit"];
export type RecordRow = Schemas["RecordRow"];
export type RunDetails = Schemas["RunDetails"];
export type Scope = Schemas["Scope"];
export type Suggestion = Schemas["Suggestion"];
export type StaleOrigin = Schemas["StaleOrigin"];
export type Summary = Schemas["Summary"];
export type Tagged = Schemas["Tagged"];
export type Tags = Schemas["Tags"];
export type SideName = Schemas["Overflow"]["side"];

export type EvidenceQuery = QueryOf<"get_evidence">;
export type RecordsQuery = QueryOf<"list_records">;
export type DiagramQuery = QueryOf<"get_diagram">;
export type SuggestionQuery = QueryOf<"get_suggestions">;
export type PivotKind = NonNullable<SuggestionQuery["kind"]>;
