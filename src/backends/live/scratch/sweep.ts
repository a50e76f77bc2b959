import { StatementError } from "../../../cluster/session.js";
import { splitCatalogue, type TableName } from "../../../model/statement.js";
import type { TableInfo } from "../../../model/table.js";
import { quoteTable } from "../../../sql/quote.js";
import { databaseLocations, describeTable, listTables } from "../catalogue.js";
import type { Cluster } from "../connection/cluster.js";
import type { Session } from "../dialect.js";
import { createPlainTable, propertyList } from "../formats/ddl.js";
import { cleanUp } from "./clean-up.js";
import { EXPIRES, marksOf, runOf } from "./scratch.js";

/** What is older than so many seconds, or all that one run left but for the miniatures that it meant to keep. */
export type Staleness = { seconds: number } | { runId: string };

/** A directory with a scratch table's name and no table, as a statement leaves that outlives its twin. */
type Orphan = { name: TableName; location: string };

export type Leftovers = {
  tables: TableName[];
  orphans: Orphan[];
  /** Tables whose mark and age Hive would not show, so a live run may be using them. */
  unreadable: { name: TableName; reason: string }[];
  lacksDatabase?: true;
};

export async function findLeftovers(cluster: Cluster, staleness: Staleness): Promise<Leftovers> {
  const { scratch } = cluster;
  const isCandidate = (name: TableName): boolean =>
    scratch.isScratchName(name) && (!("runId" in staleness) || runOf(name) === staleness.runId);
  const isOld = (time: number): boolean =>
    !("seconds" in staleness) || staleness.seconds === 0 || time + staleness.seconds * 1000 <= Date.now();
  /** A kept miniature may be in use until it expires, so only a sweep of everything takes it sooner. */
  const isStale = ({ properties }: TableInfo): boolean =>
    properties[EXPIRES]
      ? Number(properties[EXPIRES]) <= Date.now() || ("seconds" in staleness && staleness.seconds === 0)
      : isOld(Number(properties.transient_lastDdlTime) * 1000);

  if (!(await hasScratchDatabase(cluster))) return { tables: [], orphans: [], unreadable: [], lacksDatabase: true };
  return cluster.sessions.inScratch(async (session) => {
    // Directories first, so that a table made in between is not taken for an orphan.
    const directories: Orphan[] = [];
    for (const root of scratch.roots) {
      for (const { name, modified } of await cluster.server.fileSystem.directoriesIn(root))
        if (isOld(modified)) directories.push({ name: `${scratch.database}.${name}`, location: `${root}/${name}` });
    }
    const names = await scratchTables(cluster, session);
    const tables: TableName[] = [];
    const unreadable: Leftovers["unreadable"] = [];
    let orphans = directories.filter(
      ({ name }) => isCandidate(name) && !names.some((table) => splitCatalogue(table)[1] === name),
    );
    // An external twin that someone renamed, to keep it, still has its old directory.
    for (const name of orphans.length > 0 ? names : names.filter(isCandidate)) {
      const table = await describeTable(session, name).catch((error: unknown) => {
        if (!(error instanceof StatementError)) throw error;
        if (isCandidate(name)) unreadable.push({ name, reason: error.message });
      });
      if (!table) continue;
      if (isCandidate(name) && scratch.isMarked(table) && isStale(table)) tables.push(name);
      orphans = orphans.filter((orphan) => orphan.name !== scratch.tableAt(table.location));
    }
    return { tables, orphans, unreadable };
  });
}

/** A table of another catalogue may show in the session's own too, but can only be dropped through its own. */
async function scratchTables(cluster: Cluster, session: Session): Promise<TableName[]> {
  const { database } = cluster.scratch;
  const elsewhere: TableName[] = [];
  for (const catalogue of session.dialect.otherCatalogues(await cluster.server.settings(session))) {
    const names = await listTables(session, `${catalogue}.${database}`).catch((error: unknown) => {
      // Not every catalogue is open to the account.
      if (error instanceof StatementError) return [];
      throw error;
    });
    if (names.length > 0) await cluster.sessions.enterCatalogue(session, catalogue);
    elsewhere.push(...names);
  }
  const isListed = (name: TableName): boolean => elsewhere.some((table) => splitCatalogue(table)[1] === name);
  return [...elsewhere, ...(await listTables(session, database)).filter((name) => !isListed(name))];
}

/** A session in scratch would create the database, which a sweep has no reason to. */
async function hasScratchDatabase(cluster: Cluster): Promise<boolean> {
  const session = await cluster.sessions.open();
  return (await databaseLocations(session, cluster.scratch.database).finally(() => session.close())) !== undefined;
}

/** Returns the names that could not be cleared away, each of which has been warned of. */
export async function sweep(
  cluster: Cluster,
  { tables, orphans, unreadable }: Leftovers,
  warn: (message: string) => void,
): Promise<TableName[]> {
  for (const name of [...tables, ...orphans.map((orphan) => orphan.name)]) cluster.scratch.abandoned.add(name);
  for (const { name, reason } of unreadable) warn(`${name} is left, since it could not be described. ${reason}`);
  const left = [...unreadable.map(({ name }) => name), ...(await cleanUp(cluster, tables, warn))];
  for (const { name, location } of orphans) {
    // The account may delete nothing by itself, but a table of the same name takes the directory with it.
    for (const kind of ["external", "managed"] as const) {
      if (!(await cluster.server.fileSystem.list(location))) break;
      await cluster.sessions.inScratch((session) => adopt(session, name, kind));
      await cleanUp(cluster, [name], warn);
    }
    if (!(await cluster.server.fileSystem.list(location))) continue;
    warn(`Hive would not delete ${location}. Delete it by hand.`);
    left.push(name);
  }
  return left;
}

async function adopt(session: Session, name: TableName, kind: "external" | "managed"): Promise<void> {
  const properties = propertyList({
    ...marksOf(runOf(name)),
    ...(kind === "managed" ? session.dialect.managedProperties : {}),
  });
  const create = `${kind === "external" ? createPlainTable(session, name) : `CREATE TABLE ${quoteTable(name)}`} (line string)`;
  await session.run(`${create} TBLPROPERTIES (${properties})`).catch((error: unknown) => {
    if (!(error instanceof StatementError)) throw error;
  });
}
