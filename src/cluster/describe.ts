import { unquoteString } from "../script/quote.js";
import type { TableName } from "../script/statement.js";
import type { Cell } from "./session.js";

export type Column = { name: string; type: string };

/** A table or a view, as DESCRIBE FORMATTED shows it. */
export type TableInfo = {
  name: TableName;
  columns: Column[];
  partitionColumns: Column[];
  /** Empty for a view. */
  location: string;
  viewQuery?: string;
  isExternal?: boolean;
  properties: Record<string, string>;
  serde: string;
  serdeProperties: Record<string, string>;
  inputFormat: string;
  outputFormat: string;
  buckets?: { count: number; columns: string[]; order: { name: string; ascending: boolean }[] };
  hasSkewDirectories: boolean;
  /** What only Spark tells. Its partition columns need not come last, and Iceberg may partition by transforms. */
  spark?: { provider: string; order: Column[]; transforms: Transform[]; viewDatabase?: string };
};

/** One level of an Iceberg table's partitioning, such as `days(ts)` with the name `ts_day`. */
export type Transform = { name: string; expression: string };

type Row = [label: string, second: string, third: string];

export const allColumns = (table: TableInfo): Column[] =>
  table.spark?.order ?? [...table.columns, ...table.partitionColumns];

/** What names a partition in its path and its spec. */
export const partitionKeys = ({ spark, partitionColumns }: TableInfo): Pick<Column, "name">[] =>
  spark?.transforms.length ? spark.transforms : partitionColumns;

export function parseDescription(name: TableName, cells: Cell[][]): TableInfo {
  const rows = cells.map((row): Row => [row[0]?.trim() ?? "", row[1] ?? "", row[2] ?? ""]);
  const detailsAt = rows.findIndex(([label]) => label.startsWith("# Detailed"));
  const [head, details] = [rows.slice(0, detailsAt), rows.slice(detailsAt)];
  const partitionsAt = head.findIndex(([label]) => label === "# Partition Information");
  const field = (label: string): string => details.find((row) => row[0] === label)?.[1].trim() ?? "";
  const count = Number(field("Num Buckets:"));
  const order = [...field("Sort Columns:").matchAll(/col:(.*?), order:(\d)/g)];
  const buckets = {
    count,
    columns: field("Bucket Columns:").slice(1, -1).split(", "),
    order: order.map(([, column = "", direction]) => ({ name: column, ascending: direction === "1" })),
  };
  return {
    name,
    columns: columnsIn(partitionsAt < 0 ? head : head.slice(0, partitionsAt)),
    partitionColumns: partitionsAt < 0 ? [] : columnsIn(head.slice(partitionsAt)),
    location: field("Location:"),
    viewQuery: field("Table Type:") === "VIRTUAL_VIEW" ? expandedQuery(details) : undefined,
    isExternal: field("Table Type:") === "EXTERNAL_TABLE",
    properties: parameters(details, /^(?:Table|Partition) Parameters:/),
    serde: field("SerDe Library:"),
    serdeProperties: parameters(details, /^Storage Desc Params:/),
    inputFormat: field("InputFormat:"),
    outputFormat: field("OutputFormat:"),
    buckets: count > 0 ? buckets : undefined,
    hasSkewDirectories: field("Stored As SubDirectories:") === "Yes",
  };
}

function columnsIn(rows: Row[]): Column[] {
  return rows.filter(([name]) => name && !name.startsWith("# ")).map(([name, type]) => ({ name, type: type.trim() }));
}

/** A labelled row, and the unlabelled rows that continue it. */
function block(rows: Row[], label: RegExp): Row[] {
  const start = rows.findIndex((row) => label.test(row[0]));
  const end = rows.findIndex((row, index) => index > start && row[0] !== "");
  return start < 0 ? [] : rows.slice(start, end < 0 ? undefined : end);
}

function parameters(rows: Row[], label: RegExp): Record<string, string> {
  const pairs = block(rows, label).filter(([, key]) => key.trim());
  // Values are padded with spaces, so a delimiter that is itself a space shows as nothing.
  const textOf = ([, key, value]: Row): string => value.trimEnd() || (/delim|separator/.test(key) ? " " : "");
  return Object.fromEntries(pairs.map((row) => [row[1].trim(), unquoteString(`'${textOf(row)}'`)]));
}

/** A tab in the query spills into the next cell. */
function expandedQuery(rows: Row[]): string {
  const lines = block(rows, /^(?:View Expanded Text|Expanded Query):/);
  return lines.map(([, text, spill]) => `${text} ${spill}`.trimEnd()).join("\n");
}
