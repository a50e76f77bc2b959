import type { Column, TableInfo } from "../model/table.js";
import { quoteIdentifier, quoteString } from "./quote.js";

/** What Hive calls the partition of a NULL or empty value. */
export const NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__";

/** The partition values in a path below a table, or in a line of SHOW PARTITIONS. */
export function valuesInPath(path: string, columnCount?: number): string[] {
  const decode = (text: string): string =>
    text.replace(/%([\dA-F]{2})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
  return path.split("/", columnCount).map((name) => decode(name.slice(name.indexOf("=") + 1)));
}

export function specOf(columns: Pick<Column, "name">[], values: string[]): string {
  return columns.map(({ name }, index) => `${name}=${values[index]}`).join("/");
}

export function partitionClause(columns: Column[], values: string[]): string {
  const terms = columns.map(({ name }, index) => `${quoteIdentifier(name)}=${quoteString(values[index] ?? "")}`);
  return terms.length > 0 ? ` PARTITION (${terms.join(", ")})` : "";
}

const MAX_TERMS = 20;

/** A partition column as text. NULL becomes NULL_PARTITION, since Hive's pruner and its tasks may see either. */
const asText = (column: string): string => `coalesce(cast(${column} AS string), '${NULL_PARTITION}')`;

/** Tests for the NULL partition with `instr`, because Hive 4 fails when `=` compares an expression with that name. */
const isNull = (column: string): string => `instr(${asText(column)}, '${NULL_PARTITION}') = 1`;

/** By default Hive refuses to compare a bigint or a decimal with a string, since it would round both to doubles. */
const literalFor = (column: Column | undefined, value: string): string =>
  /^(?:bigint|decimal)/.test(column?.type ?? "") && /^-?\d+(?:\.\d+)?$/.test(value) ? value : quoteString(value);

/** A condition that holds in these partitions and no other. */
export function inPartitions(columns: Column[], partitions: string[][]): string {
  const names = columns.map(({ name }) => quoteIdentifier(name));
  if (names.length === 0 || partitions.length === 0) return String(partitions.length > 0);
  if (partitions.length > MAX_TERMS) {
    const joined = names.map(asText).join(", ");
    return `concat_ws('\\u0001', ${joined}) IN (${partitions.map((values) => quoteString(values.join("\x01")))})`;
  }
  // For few partitions, plain comparisons are used, so that the optimizer can drop query branches that read nothing.
  const term = (value: string, index: number): string =>
    value === NULL_PARTITION ? isNull(names[index] ?? "") : `${names[index]} = ${literalFor(columns[index], value)}`;
  return `(${partitions.map((values) => values.map(term).join(" AND ")).join(" OR ")})`;
}

/** An always-true condition on a partition column. Hive's strict mode refuses a query that has no such condition. */
export function inAnyPartition({ partitionColumns: [first] }: TableInfo): string {
  return first ? `coalesce(length(cast(${quoteIdentifier(first.name)} AS string)), 0) >= 0` : "true";
}
