import type { Cell, SqlSession } from "../../cluster/session.js";
import type { TableName } from "../../model/statement.js";
import type { Column, TableInfo } from "../../model/table.js";
import { inAnyPartition } from "../../sql/partitions.js";
import { quoteTable, unquoteString } from "../../sql/quote.js";

type Row = [label: string, second: string, third: string];

export function parseHiveDescription(name: TableName, cells: Cell[][]): TableInfo {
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

/** The row whose first cell matches `label`, and the rows after it whose first cell is empty. */
function block(rows: Row[], label: RegExp): Row[] {
  const start = rows.findIndex((row) => label.test(row[0]));
  const end = rows.findIndex((row, index) => index > start && row[0] !== "");
  return start < 0 ? [] : rows.slice(start, end < 0 ? undefined : end);
}

function parameters(rows: Row[], label: RegExp): Record<string, string> {
  const pairs = block(rows, label).filter(([, key]) => key.trim());
  // Hive pads values with spaces, so an empty delimiter is taken to have been a space.
  const textOf = ([, key, value]: Row): string => value.trimEnd() || (/delim|separator/.test(key) ? " " : "");
  return Object.fromEntries(pairs.map((row) => [row[1].trim(), unquoteString(`'${textOf(row)}'`)]));
}

/** A view's SQL. Hive cuts each line into cells at tabs, so text after a tab is joined back from the next cell. */
function expandedQuery(rows: Row[]): string {
  const lines = block(rows, /^(?:View Expanded Text|Expanded Query):/);
  return lines.map(([, text, spill]) => `${text} ${spill}`.trimEnd()).join("\n");
}

/** Partition directories, read from one query plan, since DESCRIBE would take a statement for each partition. */
export async function partitionLocations(
  session: SqlSession,
  table: TableInfo,
  condition = inAnyPartition(table),
): Promise<string[]> {
  const { rows } = await session.run(`EXPLAIN EXTENDED SELECT * FROM ${quoteTable(table.name)} WHERE ${condition}`);
  const locations = rows.flatMap(([line]) => /^ +location (.*)$/.exec(line ?? "")?.[1] ?? []);
  return [...new Set(locations)].filter((location) => location !== table.location);
}
