import pRetry from "p-retry";
import { describeTable } from "../cluster/catalogue.js";
import type { TableInfo } from "../cluster/describe.js";
import { SignInError } from "../cluster/failures.js";
import { DeniedError, type Session, StatementError } from "../cluster/session.js";
import { PURGE_SWITCH } from "../cluster/settings.js";
import { unlessAborted } from "../cluster/waiting.js";
import { CheckError } from "../errors.js";
import { propertyList } from "../formats/ddl.js";
import { formatNamed } from "../formats/index.js";
import { plain } from "../formats/plain.js";
import { quoteTable } from "../script/quote.js";
import type { TableName } from "../script/statement.js";
import type { Site } from "./site.js";

/**
 * Drops scratch tables with their files, in a session that a job's settings and its time limit do not reach.
 * It never fails: it warns of the tables that are left, and returns them.
 */
export async function cleanUp(site: Site, tables: TableName[], warn: (message: string) => void): Promise<TableName[]> {
  // Views come after the tables that they read.
  const left = new Set(tables.toReversed());
  const emptied = new Map<TableName, string | undefined>();
  const dropAll = async (hive: Session): Promise<void> => {
    let refusal: CheckError | undefined;
    for (const table of left) {
      try {
        emptied.set(table, await dropScratchTable(site, hive, table));
        left.delete(table);
      } catch (error) {
        // One table that Hive or the guard will not drop must not keep the others.
        if (!(error instanceof StatementError || (error instanceof CheckError && error.code === "refused")))
          throw error;
        refusal ??= error;
      }
    }
    if (refusal) throw refusal;
  };
  // A drop is safe to repeat, and a cancelled statement may still hold its table for a moment.
  const shouldRetry = (error: Error): boolean =>
    error instanceof CheckError && !(error instanceof DeniedError || error instanceof SignInError);
  try {
    const signal = site.lastCall;
    const attempt = (): Promise<void> => unlessAborted(site.inSession(dropAll, false), signal);
    if (left.size > 0) await pRetry(attempt, { retries: 1, shouldRetry, signal });
  } catch (error) {
    if (!(error instanceof CheckError)) throw error;
    warn(`Could not clear away ${[...left].join(", ")}. ${error.message} Run \`writegate sweep\` later.`);
  }
  const confirmAll = [...emptied].map(async ([table, location]) => {
    const doubt = location && (await whyNotEmpty(site, location));
    if (!doubt) return void site.scratch.pending.delete(table);
    warn(`${table} was dropped, but ${doubt} Run \`writegate sweep\` later.`);
    left.add(table);
  });
  await Promise.all(confirmAll);
  return [...left];
}

async function whyNotEmpty(site: Site, location: string): Promise<string | undefined> {
  try {
    const files = await unlessAborted(site.fileSystem.list(location), site.lastCall);
    return files?.length ? `its files are left in ${location}.` : undefined;
  } catch (error) {
    if (!(error instanceof CheckError)) throw error;
    return `its directory could not be seen. ${error.message}`;
  }
}

/** Returns the directory that the table had, if any. */
export async function dropScratchTable(site: Site, hive: Session, name: TableName): Promise<string | undefined> {
  const table = await describeTable(hive, name);
  if (table?.viewQuery !== undefined) return void (await hive.run(`DROP VIEW IF EXISTS ${quoteTable(name)}`));
  if (table) {
    if (table.properties.EXTERNAL?.toLowerCase() === "true" && !table.spark) await claimFiles(site, hive, table);
    for (const statement of (formatNamed(table.spark?.provider) ?? plain).drop(table)) await hive.run(statement);
  }
  return table?.location;
}

/** Hive 3 keeps an external table's files whatever its properties say. Hive 4 obeys one, which a job may have unset. */
async function claimFiles(site: Site, hive: Session, { name, properties }: TableInfo): Promise<void> {
  const purges = PURGE_SWITCH in (await site.serverSettings(hive));
  const [key, value] = purges ? ["external.table.purge", "true"] : ["EXTERNAL", "false"];
  if (properties[key]?.toLowerCase() === value) return;
  await hive.run(`ALTER TABLE ${quoteTable(name)} SET TBLPROPERTIES (${propertyList({ [key]: value })})`);
}
