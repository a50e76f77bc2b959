import { CheckError, type ReasonCode } from "../../../errors.js";
import { type DataFile, filesIn, totalBytes } from "../../../model/files.js";
import { partitionKeys } from "../../../model/table.js";
import { naturally } from "../../../numbers.js";
import { inPartitions, NULL_PARTITION } from "../../../sql/partitions.js";
import { size } from "../../../words.js";
import { listPartitions, throughItsCatalogue } from "../catalogue.js";
import type { Cluster } from "../connection/cluster.js";
import type { EngineSession } from "../dialect.js";
import { byPartition } from "../formats/live-files.js";

export type ChosenPartition = { value: string; note: string };
type PartitionSize = { value: string; bytes: number };

const RECENT = 7;

/** Chooses a recent value, with a typical amount of data, of the partition column `database.table.column`. */
export async function choosePartition(
  cluster: Cluster,
  session: EngineSession,
  path: string,
): Promise<ChosenPartition> {
  const [name, columnName] = [path.replace(/\.\w+$/, ""), path.replace(/^.*\./, "")];
  const unusable = (code: ReasonCode, cause: string, advice: string): CheckError =>
    new CheckError(code, `partitionOf names ${path}, but ${cause}. ${advice} under vars.`);
  const listed = await cluster.production.describe(session, name);
  const table = listed && (await throughItsCatalogue(session, listed, await cluster.server.settings(session)));
  const column = table?.partitionColumns.find((candidate) => candidate.name === columnName);
  if (!table || !column) {
    const cause = table ? `${name} has no partition column ${columnName}` : `the table ${name} does not exist`;
    throw unusable("variable", cause, "Correct it");
  }
  const position = partitionKeys(table).findIndex((key) => key.name === columnName);
  const { partitionLocations, formatOf } = session.dialect;
  // An engine that cannot give partition locations in one statement has all the table's files listed instead.
  const stored = partitionLocations
    ? undefined
    : byPartition(table, (await formatOf(table).liveFiles(table, { session, files: cluster.server.files })) ?? []);
  const partitions = stored?.map((partition) => partition.values) ?? (await listPartitions(session, table));
  const values = new Set(partitions.flatMap((partition) => partition[position] ?? []));
  values.delete(NULL_PARTITION);
  const newestFirst = [...values].sort(naturally).reverse();
  const filesOf = async (value: string): Promise<DataFile[]> => {
    if (stored) return stored.flatMap((partition) => (partition.values[position] === value ? partition.files : []));
    const locations = await partitionLocations?.(session, table, inPartitions([column], [[value]]));
    return filesIn(cluster.production, locations ?? []);
  };
  const candidates: PartitionSize[] = [];
  for (const value of newestFirst.slice(0, 3 * RECENT)) {
    if (candidates.length > RECENT) break;
    const bytes = totalBytes(await filesOf(value));
    if (bytes > 0) candidates.push({ value, bytes });
  }
  const chosen = typical(candidates);
  if (!chosen) throw unusable("empty", `${name} has no recent partition with data`, "Give that variable a value");
  const why =
    candidates.length === 1
      ? "it is the only recent one with data"
      : `of the ${candidates.length} latest with data, it has the median size, leaving out the newest, which may still be filling`;
  const { value, bytes } = chosen;
  return { value, note: `${name} was read at ${columnName}=${value} (${size(bytes)}): ${why}.` };
}

function typical(newestFirst: PartitionSize[]): PartitionSize | undefined {
  const complete = newestFirst.length > 1 ? newestFirst.slice(1) : newestFirst;
  const median = complete.map(({ bytes }) => bytes).sort((a, b) => a - b)[complete.length >> 1];
  return complete.find(({ bytes }) => bytes === median);
}
