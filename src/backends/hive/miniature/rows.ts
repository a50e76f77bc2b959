// The SQL by which the survey and the copy see the same rows, keys and units.

import { HASH_RANGE } from "../../../estimate/sampling-rates.js";
import type { Column } from "../../../model/table.js";
import { inPartitions } from "../../../sql/partitions.js";
import { quoteIdentifier, quoteTable } from "../../../sql/quote.js";
import type { Source } from "../plan/expression.js";
import { type Expression, reference, render } from "../plan/expression.js";
import type { Join } from "../plan/flow.js";

/** Rows of a source, as `s`, with the columns of any lookups beside them. */
export type SourceRows = { from: string; sql: (expression: Expression) => string };

/** `tables` holds the result of each lookup's query, where that has been stored. */
export function sourceRows(source: Source, lookups: Join[], filtered: boolean, tables: string[] = []): SourceRows {
  const aliasOf = (of: Source): string =>
    of === source ? "s" : `l${lookups.findIndex(({ partner }) => partner.source === of)}`;
  const sql = (expression: Expression): string => render(expression, aliasOf);
  const joins = lookups.map((lookup, position) => {
    const alias = aliasOf(lookup.partner.source);
    const matches = lookup.on.map(({ own }, index) => `${own ? sql(own) : "NULL"} = ${alias}.wg_key${index}`);
    const looked = tables[position] ?? `(${lookupQuery(lookup, filtered)})`;
    return ` ${lookup.isInner ? "" : "LEFT "}JOIN ${looked} ${alias} ON ${matches.join(" AND ")}`;
  });
  return { from: `${relation(source, filtered)} s${joins.join("")}`, sql };
}

/** One row for each key, so that a lookup never doubles a row of the source. */
export function lookupQuery({ partner: { source }, on }: Join, filtered: boolean): string {
  const keys = on.map(({ partner }) => (partner ? render(partner) : "NULL"));
  const values = columnsRead(source).map((name) => `max(${quoteIdentifier(name)}) AS ${quoteIdentifier(name)}`);
  const selected = [...keys.map((key, index) => `${key} AS wg_key${index}`), ...values].join(", ");
  return `SELECT ${selected} FROM ${relation(source, filtered)} looked GROUP BY ${keys.join(", ")}`;
}

export const columnsRead = ({ columns, table }: Source): string[] => [
  ...columns,
  ...table.partitionColumns.map(({ name }) => name),
];

/** A hash of each row's unit. Never `rand()`: a sample must be repeatable. */
export function unitHash({ sql }: SourceRows, unit: Expression[]): string {
  // As text, since the sides of a join must agree, and Hive's two ways of hashing a number need not.
  return hashOf(unit.map((expression) => `cast(${sql(expression)} AS string)`));
}

/** Hashes that may tell single rows apart by these columns, the cheapest first. Long strings cost most of a scan. */
export function rowHashes({ sql }: SourceRows, source: Source, columns: Column[]): string[] {
  const cost = ({ type }: Column): number => (type === "bigint" ? 0 : type === "int" ? 1 : 2);
  const ranked = quickToHash(columns).toSorted((a, b) => cost(a) - cost(b));
  const hashOfFirst = (count: number): string =>
    hashOf(ranked.slice(0, count).map(({ name }) => sql(reference(source, name))));
  return [...new Set([4, 32].map(hashOfFirst))];
}

/** Other types are hashed a row at a time, at many times the cost, so they are used only if these are too few. */
export function quickToHash(columns: Column[]): Column[] {
  const quick = columns.filter(({ type }) => /^(?:bigint|int|string)$/.test(type));
  return quick.length >= 4 ? quick : columns;
}

/**
 * One column at a time: Hive 4.0.1's hash of two strings changes with the layout of the files. Hashed twice, so that it
 * says nothing of the hash by which Hive or the job spreads rows over reducers.
 */
export function hashOf(values: string[], seed = 7919): string {
  const terms = values.map((value, index) => `cast(nvl(murmur_hash(${value}), 0) AS bigint) * ${2 * index + 1001}`);
  return `pmod(murmur_hash(${[...terms, `${seed}L`].join(" + ")}), ${HASH_RANGE})`;
}

function relation(source: Source, filtered: boolean): string {
  const { table, partitions, filters } = source;
  const isFiltered = filtered && filters.length > 0 && filters.every((conditions) => conditions.length > 0);
  const alternatives = filters.map((conditions) =>
    conditions.map((condition) => `(${render(condition)})`).join(" AND "),
  );
  const filter = isFiltered ? ` AND (${[...new Set(alternatives)].join(" OR ")})` : "";
  return `(SELECT * FROM ${quoteTable(table.name)} WHERE ${inPartitions(table.partitionColumns, partitions)}${filter})`;
}
