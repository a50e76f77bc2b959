import { CheckError } from "../../../errors.js";
import { filesIn, totalBytes } from "../../../model/files.js";
import { partitionKeys } from "../../../model/table.js";
import { naturally } from "../../../numbers.js";
import { inPartitions, NULL_PARTITION } from "../../../sql/partitions.js";
import { size } from "../../../words.js";
import { listPartitions, throughItsCatalogue } from "../catalogue.js";
import type { Cluster } from "../connection/cluster.js";
import type { Session } from "../dialect.js";
import { byPartition } from "../formats/live-files.js";

export type ChosenPartition = { value: string; note: string };
type Candidate = { value: string; bytes: number };

const RECENT = 7;

/** A recent, complete value of the partition column `database.table.column`, of typical size. */
export async function choosePartition(cluster: Cluster, session: Session, path: string): Promise<ChosenPartition> {
  const [name, columnName] = [path.replace(/\.\w+$/, ""), path.replace(/^.*\./, "")];
  const listed = await cluster.production.describe(session, name);
  const table = listed && (await throughItsCatalogue(session, listed, await cluster.server.settings(session)));
  const column = table?.partitionColumns.find((candidate) => candidate.name === columnName);
  if (!table || !column) {
    const cause = table ? `${name} has no partition column ${columnName}` : `the table ${name} does not exist`;
    throw new CheckError("variable", `partitionOf names ${path}, but ${cause}. Correct it under vars.`);
  }
  const position = partitionKeys(table).findIndex((key) => key.name === columnName);
  const { partitionLocations, formatOf } = session.dialect;
  // Where partitions cannot be located in bulk, the whole table is listed.
  const stored = partitionLocations
    ? undefined
    : byPartition(table, (await formatOf(table).liveFiles(table, { session, files: cluster.server.files })) ?? []);
  const partitions = stored?.map((partition) => partition.values) ?? (await listPartitions(session, table));
  const values = new Set(partitions.flatMap((partition) => partition[position] ?? []));
  values.delete(NULL_PARTITION);
  const newestFirst = [...values].sort(naturally).reverse();
  const candidates: Candidate[] = [];
  for (const value of newestFirst.slice(0, 3 * RECENT)) {
    if (candidates.length > RECENT) break;
    const bytes = totalBytes(
      stored?.flatMap((partition) => (partition.values[position] === value ? partition.files : [])) ??
        (await filesIn(
          cluster.production,
          (await partitionLocations?.(session, table, inPartitions([column], [[value]]))) ?? [],
        )),
    );
    if (bytes > 0) candidates.push({ value, bytes });
  }
  const chosen = typical(candidates);
  if (!chosen)
    throw new CheckError(
      "empty",
      `partitionOf names ${path}, but ${name} has no recent partition with data. Give that variable a value under vars.`,
    );
  const why =
    candidates.length === 1
      ? "it is the only recent one with data"
      : `of the ${candidates.length} latest with data, it has the median size, leaving out the newest, which may still be filling`;
  return {
    value: chosen.value,
    note: `${name} was read at ${columnName}=${chosen.value} (${size(chosen.bytes)}): ${why}.`,
  };
}

function typical(newestFirst: Candidate[]): Candidate | undefined {
  const complete = newestFirst.length > 1 ? newestFirst.slice(1) : newestFirst;
  const median = complete.map(({ bytes }) => bytes).sort((a, b) => a - b)[complete.length >> 1];
  return complete.find(({ bytes }) => bytes === median);
}
