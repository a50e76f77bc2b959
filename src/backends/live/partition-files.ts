// Lists some partitions of a table, on an engine that needs one DESCRIBE to find each partition's directory.
import { type DataFile, liveInEachPartition } from "../../model/files.js";
import type { TableInfo } from "../../model/table.js";
import { partitionClause, specOf, valuesInPath } from "../../sql/partitions.js";
import { describeTable } from "./catalogue.js";
import type { TableAccess } from "./dialect.js";

/** Each partition's directory takes one DESCRIBE to find, so no more partitions than this are looked up. */
export const MOST_DESCRIBED = 200;
/** Each listing takes statements of its own, so with more directories than this their parents are listed instead. */
const MOST_LISTED = 62;

/** The characters that Hive and Spark escape in the name of a partition's directory. */
const ESCAPED = /["#%'*/:=?\\{[\]^]/g;

/**
 * The live files of these partitions. Their usual directories are listed first, at most `levels` below the table's, and only
 * a partition with no files there is looked up. Undefined if over MOST_DESCRIBED partitions would have to be looked up.
 */
export async function filesOfPartitions(
  table: TableInfo,
  partitions: string[][],
  { session, files }: TableAccess,
  levels = table.partitionColumns.length,
): Promise<DataFile[] | undefined> {
  const { name, location, partitionColumns } = table;
  const listed: DataFile[] = [];
  for (const directory of directoriesOf(table, partitions, levels)) {
    const found = (await files.list(directory ? `${location}/${directory}` : location)) ?? [];
    for (const file of found) listed.push(directory ? { ...file, path: `${directory}/${file.path}` } : file);
  }
  const partitionOf = ({ path }: DataFile): string => JSON.stringify(valuesInPath(path, partitionColumns.length));
  const [wanted, seen] = [
    new Set(partitions.map((values) => JSON.stringify(values))),
    new Set(listed.map(partitionOf)),
  ];
  const unseen = partitions.filter((values) => !seen.has(JSON.stringify(values)));
  if (unseen.length > MOST_DESCRIBED) return undefined;

  const elsewhere: string[] = [];
  for (const values of unseen) {
    const partition = await describeTable(session, name, partitionClause(partitionColumns, values));
    if (partition && partition.location !== `${location}/${usualPath(table, values)}`)
      elsewhere.push(partition.location);
  }
  const { liveAmong = (all: DataFile[]) => all } = session.dialect.formatOf(table);
  const inPlace = listed.filter((file) => wanted.has(partitionOf(file)));
  const moved = await Promise.all(elsewhere.map(async (directory) => (await files.list(directory)) ?? []));
  return [...liveInEachPartition(inPlace, partitionColumns.length, liveAmong), ...moved.flatMap(liveAmong)];
}

/** The deepest directories that hold these partitions and are few enough to list. The table's own directory is "". */
function directoriesOf(table: TableInfo, partitions: string[][], levels: number): Set<string> {
  const directories = new Set(partitions.map((values) => usualPath(table, values.slice(0, levels))));
  return directories.size > MOST_LISTED ? directoriesOf(table, partitions, levels - 1) : directories;
}

function usualPath({ partitionColumns }: TableInfo, values: string[]): string {
  const code = (character: string): string => `%${character.charCodeAt(0).toString(16).toUpperCase()}`;
  const escaped = values.map((value) => value.replace(ESCAPED, code));
  return specOf(partitionColumns.slice(0, values.length), escaped);
}
