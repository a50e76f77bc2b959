// SQL that would merge a table's small files. The audit prints it, and never runs it.
import type { Dialect, RewritePass } from "../backends/live/dialect.js";
import type { TableInfo } from "../model/table.js";
import { grouped } from "../numbers.js";
import type { Breach } from "../rules/breaches.js";
import { maxOf, worstFirst } from "../rules/partition.js";
import { inPartitions } from "../sql/partitions.js";
import { quoteIdentifier } from "../sql/quote.js";
import { counted } from "../words.js";
import type { Inventory, StoredPartition } from "./inventory.js";

type Remedy = { summary: string; sql?: string };

/** The most partitions in one remedy. It is Hive's default limit on the dynamic partitions that one task writes. */
const MOST_PARTITIONS = 100;

export function remedyFor(breach: Breach, inventory: Inventory, targetBytes: number, dialect: Dialect): Remedy {
  const { rule, culprits } = breach;
  const { table, partitions } = inventory;
  const coarserKey =
    "No rewrite helps while each partition holds so little. Move the rows to a table with a coarser key.";
  if (rule.name === "tiny-partitions") return { summary: coarserKey };
  const { name: format, remedy, compactPartition } = dialect.formatOf(table);
  if (remedy && rule.name === "oversized-file")
    return { summary: `Lower the table's target file size, and rewrite it with ${format}'s own tools.` };
  if (remedy) return { summary: `Have ${format} compact the table.`, sql: script(remedy(table, targetBytes)) };
  const loss = lostInRewrite(table);
  if (loss) return { summary: `${loss} Join them with the tool that writes them.` };
  const { buckets } = table;
  const mendable = worstFirst(culprits).filter(({ files }) => files > (buckets?.count ?? 0));
  if (buckets && mendable.length === 0)
    return {
      summary: `Each partition has a file for each of its ${counted(buckets.count, "bucket")}. Move the rows to a table with another number of buckets.`,
    };

  const stored = new Map(partitions.map((partition) => [partition.spec, partition]));
  const worst = mendable
    .slice(0, MOST_PARTITIONS)
    .map(({ spec, needed }) => ({ ...(stored.get(spec) as StoredPartition), needed }));
  const compactions = worst.map((culprit) =>
    rule.name === "oversized-file" ? undefined : compactPartition?.(table, culprit, buckets?.count ?? culprit.needed),
  );
  const rewritten = worst.filter((_, index) => !compactions[index]);
  const statements = [
    ...compactions.flatMap((statement) => statement ?? []),
    ...(rewritten.length > 0 ? rewriteOf(table, rewritten, dialect) : []),
  ];
  const scope =
    table.partitionColumns.length === 0
      ? "the table"
      : `${mendable.length > worst.length ? "the worst " : ""}${counted(worst.length, "partition")}`;
  const summary =
    rewritten.length > 0
      ? `Rewrite ${scope}, at a time when nothing else writes there.`
      : `Compact ${scope}. This needs a compactor with workers.`;
  return { summary, sql: script(statements) };
}

const script = (statements: string[]): string => statements.map((statement) => `${statement};`).join("\n");

type PartitionToFix = StoredPartition & { needed: number };

/** Why rewriting the table from its own rows would lose something that its files hold, if it would. */
function lostInRewrite({ properties, serdeProperties, serde, dataSource }: TableInfo): string | undefined {
  const all = { ...serdeProperties, ...properties };
  if (["header", "footer"].some((part) => Number(all[`skip.${part}.line.count`]) > 0))
    return "Its files have header or footer lines, which a rewrite would not write, so rows would be skipped in their place.";
  if (/json|regex/i.test(`${serde} ${dataSource?.provider}`))
    return "Its files can hold fields that the table does not declare, which a rewrite would drop.";
  return undefined;
}

function rewriteOf(table: TableInfo, culprits: PartitionToFix[], { rewrite }: Dialect): string[] {
  const groups = grouped(culprits, ({ needed, spec }) => (needed > 1 ? spec : ""));
  const passes = groups.map((group) => passFor(table, group));
  return [...(table.partitionColumns.length > 0 ? rewrite.settings : []), ...passes.flatMap(rewrite.statements)];
}

/** Plans one rewrite, either of all the partitions that need one file each, or of one partition that needs more. */
function passFor(table: TableInfo, group: PartitionToFix[]): RewritePass {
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
    version: maxOf(group, ({ files }) => maxOf(files, ({ modified }) => modified)),
  };
}
