// Finds each partition's real directory, with as few statements as possible.
import { describeTable } from "../backends/live/catalogue.js";
import type { EngineSession } from "../backends/live/dialect.js";
import { StatementError } from "../cluster/session.js";
import type { TableInfo } from "../model/table.js";
import { inPartitions, partitionClause } from "../sql/partitions.js";

export type PartitionLocation = { values: string[]; spec: string; location: string };

/** Takes all the locations from a single EXPLAIN. Undefined on an engine whose plans do not list them. */
export async function locatedInBulk(
  session: EngineSession,
  table: TableInfo,
  places: PartitionLocation[],
  areAll: boolean,
): Promise<PartitionLocation[] | undefined> {
  const { partitionLocations } = session.dialect;
  if (!partitionLocations) return undefined;
  if (table.partitionColumns.length === 0 || places.length === 0) return places;
  // A filter on the partition key slows the metastore severalfold. So for all partitions, `true` is tried first, and a
  // real filter only if strict mode refuses that.
  const values = places.map((place) => place.values);
  const condition = areAll ? "true" : inPartitions(table.partitionColumns, values);
  const real = await partitionLocations(session, table, condition).catch((error: unknown) => {
    if (!(areAll && error instanceof StatementError && error.phase === "compile")) throw error;
    return partitionLocations(session, table);
  });
  return correctLocations(session, table, places, new Set(real));
}

/**
 * Gives `places` their real locations. `real` are the directories known to be in use, and `all` are all the table's
 * partitions. Only a partition whose default directory is not among `real` costs a DESCRIBE.
 */
export async function correctLocations(
  session: EngineSession,
  table: TableInfo,
  places: PartitionLocation[],
  real: Set<string>,
  all = places,
): Promise<PartitionLocation[]> {
  if (table.partitionColumns.length === 0) return places;
  const wanted = new Set(places);
  const others = all.filter((place) => !wanted.has(place));
  const lookUp = async (isInDoubt: (place: PartitionLocation) => boolean): Promise<PartitionLocation[]> => {
    const found: PartitionLocation[] = [];
    for (const place of places) {
      const described = isInDoubt(place)
        ? await describeTable(session, table.name, partitionClause(table.partitionColumns, place.values))
        : place;
      if (described) found.push({ ...place, location: described.location });
    }
    return found;
  };
  const found = await lookUp(({ location }) => !real.has(location));
  const accounted = new Set([...found, ...others].map(({ location }) => location));
  // A directory that no partition accounts for means that one was pointed elsewhere, so describe them all.
  return [...real].every((location) => accounted.has(location)) ? found : lookUp(() => true);
}
