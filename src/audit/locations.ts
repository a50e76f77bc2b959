// Where partitions really lie. Only those that may be away from their usual place cost a statement each.
import { describeTable } from "../backends/live/catalogue.js";
import type { Session } from "../backends/live/dialect.js";
import { StatementError } from "../cluster/session.js";
import type { TableInfo } from "../model/table.js";
import { inPartitions, partitionClause } from "../sql/partitions.js";

export type Place = { values: string[]; spec: string; location: string };

/** One plan names every location. Undefined on an engine whose plans name none. */
export async function locatedInBulk(
  session: Session,
  table: TableInfo,
  places: Place[],
  areAll: boolean,
): Promise<Place[] | undefined> {
  const { partitionLocations } = session.dialect;
  if (!partitionLocations) return undefined;
  if (table.partitionColumns.length === 0 || places.length === 0) return places;
  // A condition on the key makes the metastore several times slower, so for all partitions only strict mode gets one.
  const condition = areAll
    ? "true"
    : inPartitions(
        table.partitionColumns,
        places.map((place) => place.values),
      );
  const real = await partitionLocations(session, table, condition).catch((error: unknown) => {
    if (!(areAll && error instanceof StatementError && error.phase === "compile")) throw error;
    return partitionLocations(session, table);
  });
  return located(session, table, places, new Set(real), []);
}

/** Where no plan names the locations, the directories that hold files stand in for them. */
export async function locatedByFiles(
  session: Session,
  table: TableInfo,
  places: Place[],
  all: Place[],
  filled: Set<string>,
): Promise<Place[]> {
  if (table.partitionColumns.length === 0) return places;
  const wanted = new Set(places);
  return located(
    session,
    table,
    places,
    filled,
    all.filter((place) => !wanted.has(place)),
  );
}

async function located(
  session: Session,
  table: TableInfo,
  places: Place[],
  real: Set<string>,
  others: Place[],
): Promise<Place[]> {
  const lookUp = async (isInDoubt: (place: Place) => boolean): Promise<Place[]> => {
    const found: Place[] = [];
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
  // A partition may have been pointed elsewhere while its usual directory is still in use.
  return [...real].every((location) => accounted.has(location)) ? found : lookUp(() => true);
}
