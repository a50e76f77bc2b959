// SQL that writes partitions over themselves, into as many files as they need.
import type { Dialect, RewritePass } from "../backends/live/dialect.js";
import type { TableInfo } from "../model/table.js";
import { grouped } from "../numbers.js";
import { most } from "../rules/partition.js";
import { inPartitions } from "../sql/partitions.js";
import { quoteIdentifier } from "../sql/quote.js";
import type { StoredPartition } from "./inventory.js";

export type Culprit = StoredPartition & { needed: number };

/** What a table's files hold that its rows do not, and that a rewrite would lose. */
export function lostInRewrite({ properties, serdeProperties, serde, dataSource }: TableInfo): string | undefined {
  const all = { ...serdeProperties, ...properties };
  if (["header", "footer"].some((part) => Number(all[`skip.${part}.line.count`]) > 0))
    return "Its files have header or footer lines, which a rewrite would not write, so rows would be skipped in their place.";
  if (/json|regex/i.test(`${serde} ${dataSource?.provider}`))
    return "Its files can hold fields that the table does not declare, which a rewrite would drop.";
  return undefined;
}

export function rewriteOf(table: TableInfo, culprits: Culprit[], { rewrite }: Dialect): string[] {
  const passes = grouped(culprits, ({ needed, spec }) => (needed > 1 ? spec : "")).map((group) =>
    passFor(table, group),
  );
  return [...(table.partitionColumns.length > 0 ? rewrite.settings : []), ...passes.flatMap(rewrite.statements)];
}

/** For partitions that need one file each, or one partition that needs more. */
function passFor(table: TableInfo, group: Culprit[]): RewritePass {
  const { columns, partitionColumns } = table;
  const needed = group[0]?.needed ?? 1;
  const keys = partitionColumns.map((column) => quoteIdentifier(column.name)).join(", ");
  const spreading = columns.filter(({ type }) => !type.includes("<")).map((column) => quoteIdentifier(column.name));
  const values = group.map((partition) => partition.values);
  return {
    table,
    keys,
    where: keys && ` WHERE ${inPartitions(partitionColumns, values)}`,
    spread: needed === 1 && keys ? keys : `hash(${spreading.slice(0, 8).join(", ") || 0})`,
    tasks: Math.max(needed, group.length),
    version: most(group, ({ files }) => most(files, ({ modified }) => modified)),
  };
}
