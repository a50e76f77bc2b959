// What a table holds now. Nothing here writes.

import type { Session } from "../backends/live/dialect.js";
import { byPartition, liveFilesOf } from "../backends/live/formats/live-files.js";
import { listBeside } from "../cluster/storage/storage.js";
import { type DataFile, type Lister, totalBytes } from "../model/files.js";
import type { TableInfo } from "../model/table.js";
import { grouped } from "../numbers.js";
import { specOf, valuesInPath } from "../sql/partitions.js";
import { quoteTable } from "../sql/quote.js";
import { locatedByFiles, locatedInBulk, type Place } from "./locations.js";
import { latestDays, writtenWithin } from "./recent.js";

export type StoredPartition = Place & { files: DataFile[] };
export type Orphan = { location: string; files: number; bytes: number };
export type Inventory = { table: TableInfo; partitions: StoredPartition[]; orphans: Orphan[] };

/**
 * With `days`, it holds the latest so many days of the key, and where partitions can be located in bulk,
 * nothing else is listed. If the key has no date,
 * it holds the partitions that were written in those days.
 */
export async function inventoryOf(
  session: Session,
  system: Lister,
  table: TableInfo,
  days: number | undefined,
  now: number,
): Promise<Inventory> {
  const { dialect } = session;
  const format = dialect.formatOf(table);
  if (format.hasMetadata) {
    const live = (await format.liveFiles(table, { session, files: system })) ?? [];
    const partitions = byPartition(table, await dated(live, system, table, now)).map((partition) => ({
      ...partition,
      location: table.location,
    }));
    const recent =
      days === undefined ? partitions : (latestDays(partitions, days) ?? writtenWithin(partitions, days, now));
    return { table, partitions: recent, orphans: [] };
  }
  const all = await placesOf(session, table);
  const recent = days === undefined ? undefined : latestDays(all, days);
  const [own, inBulk] = await Promise.all([
    recent && dialect.partitionLocations ? undefined : system.list(table.location),
    locatedInBulk(session, table, recent ?? all, !recent),
  ]);
  const depth = table.partitionColumns.length;
  const directoryOf = ({ path }: DataFile): string =>
    [table.location, ...path.split("/").slice(0, -1).slice(0, depth)].join("/");
  const directories = new Map(
    grouped(own ?? [], directoryOf).map((files) => [directoryOf(files[0] as DataFile), files]),
  );
  const places = inBulk ?? (await locatedByFiles(session, table, recent ?? all, all, new Set(directories.keys())));

  const partitions = await Promise.all(
    places.map(async (place): Promise<StoredPartition> => {
      const below = directories
        .get(place.location)
        ?.map((file) => ({ ...file, path: file.path.split("/").slice(depth).join("/") }));
      const home = dialect.ownFileSystem ? place.location : table.location;
      const files = below?.every(({ path }) => path) ? below : await listBeside(system, place.location, home);
      return { ...place, files: format.liveAmong?.(files) ?? files };
    }),
  );
  // This fails if the table has rows in a directory that the lister does not know.
  if (partitions.every(({ files }) => files.length === 0)) await liveFilesOf(table, { session, files: system });
  if (recent) return { table, partitions, orphans: [] };
  const owned = new Set(places.map(({ location }) => location));
  const isOwned = ({ path }: DataFile): boolean =>
    path.split("/").some((_, count, names) => owned.has([table.location, ...names.slice(0, count)].join("/")));
  const orphans = [...directories]
    .map(([location, files]) => ({ location, files: files.filter((file) => !isOwned(file)) }))
    .flatMap(({ location, files }) =>
      files.length > 0 ? { location, files: files.length, bytes: totalBytes(files) } : [],
    );
  return { table, partitions: days ? writtenWithin(partitions, days, now) : partitions, orphans };
}

/** Each at the place that Hive would give it. */
async function placesOf(session: Session, { name, location, partitionColumns }: TableInfo): Promise<Place[]> {
  if (partitionColumns.length === 0) return [{ values: [], spec: "", location }];
  const { rows } = await session.run(`SHOW PARTITIONS ${quoteTable(name)}`);
  return rows.map(([path]) => {
    const values = valuesInPath(path ?? "", partitionColumns.length);
    return { values, spec: specOf(partitionColumns, values), location: `${location}/${path}` };
  });
}

/** Not every format's metadata has times. A file that the directory does not show either is taken to be new. */
async function dated(files: DataFile[], system: Lister, { location }: TableInfo, now: number): Promise<DataFile[]> {
  if (files.every(({ modified }) => modified > 0)) return files;
  const nameOf = ({ path }: DataFile): string => path.replace(/^.*\//, "");
  const times = new Map((await system.list(location))?.map((file) => [nameOf(file), file.modified]));
  return files.map((file) => ({ ...file, modified: times.get(nameOf(file)) ?? now }));
}
