import { StatementError } from "../../../cluster/session.js";
import { CheckError } from "../../../errors.js";
import type { Settings } from "../../../model/settings.js";
import { quoteTable } from "../../../sql/quote.js";
import { databaseLocations } from "../catalogue.js";
import type { EngineSession } from "../dialect.js";

/** Creates the scratch database if it is missing, and returns the directories in which it keeps its tables. */
export async function ensureScratchDatabase(
  session: EngineSession,
  database: string,
  settings: Settings,
): Promise<string[]> {
  const roots = (await databaseLocations(session, database)) ?? (await create(session, database));
  return [...new Set([...roots, ...session.dialect.unlistedLocations(database, roots, settings)])];
}

async function create(session: EngineSession, database: string): Promise<string[]> {
  await session.run(`CREATE DATABASE IF NOT EXISTS ${quoteTable(database)}`).catch(async (error: unknown) => {
    if (!(error instanceof StatementError)) throw error;
    // CREATE can fail because another run created the database at the same moment, which is fine.
    if (await databaseLocations(session, database)) return;
    const advice = "Have it created for this account, or name another in hive.scratchDatabase.";
    throw new CheckError("config", `There is no scratch database ${database}. ${error.message} ${advice}`);
  });
  return (await databaseLocations(session, database)) ?? [];
}
