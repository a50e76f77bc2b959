// SQL that mends a table's partitions. It is printed, and never run.
import type { Dialect } from "../backends/live/dialect.js";
import type { Breach } from "../rules/breaches.js";
import { worstFirst } from "../rules/partition.js";
import { counted } from "../words.js";
import type { Inventory, StoredPartition } from "./inventory.js";
import { lostInRewrite, rewriteOf } from "./rewrite.js";

export type Remedy = { summary: string; sql?: string };

/** Hive's default limit on the partitions that one task writes. */
const MOST_PARTITIONS = 100;

export function remedyFor(
  { rule, culprits }: Breach,
  { table, partitions }: Inventory,
  targetBytes: number,
  dialect: Dialect,
): Remedy {
  if (rule.name === "tiny-partitions")
    return {
      summary: "No rewrite helps while each partition holds so little. Move the rows to a table with a coarser key.",
    };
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
