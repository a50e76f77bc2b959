// SQL fragments that the count of strata and the copy share, so that both see the same rows, keys and units.

import { HASH_RANGE } from "../../../estimate/sampling-rates.js";
import type { Column } from "../../../model/table.js";
import { inPartitions } from "../../../sql/partitions.js";
import { quoteIdentifier, quoteTable } from "../../../sql/quote.js";
import { type Expression, reference, render, type Source } from "../plan/expression.js";
import type { Join } from "../plan/flow.js";

/** `from` is a FROM clause with the source as `s`, joined to its lookups. `sql` renders an expression over it. */
export type SourceRows = { from: string; sql: (expression: Expression) => string };

/** `tables` names the stored result of each lookup's query. A lookup with no such table becomes a subquery. */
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

/** Reduces a joined table to one row for each join key, so that the lookup never duplicates a row of the source. */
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

/** SQL that hashes each row's sampling unit. A hash is used, and not `rand()`, so that the sample is repeatable. */
export function unitHash({ sql }: SourceRows, unit: Expression[]): string {
  // Values are hashed as text, since equal numbers of different types must hash alike on both sides of a join.
  return hashOf(unit.map((expression) => `cast(${sql(expression)} AS string)`));
}

/** SQL hashes for sampling single rows: one of 4 cheap columns, and one of 32 in case the first is too coarse. */
export function rowHashes({ sql }: SourceRows, source: Source, columns: Column[]): string[] {
  const cost = ({ type }: Column): number => (type === "bigint" ? 0 : type === "int" ? 1 : 2);
  const ranked = quickToHash(columns).toSorted((a, b) => cost(a) - cost(b));
  const hashOfFirst = (count: number): string =>
    hashOf(ranked.slice(0, count).map(({ name }) => sql(reference(source, name))));
  return [...new Set([4, 32].map(hashOfFirst))];
}

/** The columns of types that Hive hashes in vectorized code, which is much faster. All columns if those are few. */
export function quickToHash(columns: Column[]): Column[] {
  const quick = columns.filter(({ type }) => /^(?:bigint|int|string)$/.test(type));
  return quick.length >= 4 ? quick : columns;
}

/**
 * Hashes each value alone, since Hive 4.0.1's hash of two strings changes with the layout of the files. The sum is
 * hashed again, so that the sample is independent of the hash by which Hive or the job assigns rows to reducers.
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
