import pRetry from "p-retry";
import { SignInError } from "../../../cluster/failures.js";
import { DeniedError, StatementError } from "../../../cluster/session.js";
import { unlessAborted } from "../../../cluster/waiting.js";
import { CheckError, problemOf } from "../../../errors.js";
import type { TableName } from "../../../model/statement.js";
import { quoteTable } from "../../../sql/quote.js";
import type { Progress } from "../../../words.js";
import { describeTable } from "../catalogue.js";
import type { Cluster } from "../connection/cluster.js";
import type { EngineSession } from "../dialect.js";

/**
 * Drops scratch tables with their files, in a new session that is free of any job's settings and time limit. A table
 * that cannot be dropped causes no error: it is named in a warning, and returned.
 */
export async function cleanUp(cluster: Cluster, tables: TableName[], warn: Progress): Promise<TableName[]> {
  // Tables are dropped newest first, so that a view goes before the tables that it reads.
  const left = new Set(tables.toReversed());
  const emptied = new Map<TableName, string | undefined>();
  const dropAll = async (session: EngineSession): Promise<void> => {
    let refusal: CheckError | undefined;
    for (const table of left) {
      try {
        emptied.set(table, await dropScratchTable(cluster, session, table));
        left.delete(table);
      } catch (error) {
        // If the server or the guard refuses to drop one table, the others are still dropped.
        if (!(error instanceof StatementError || (error instanceof CheckError && error.code === "refused")))
          throw error;
        refusal ??= error;
      }
    }
    if (refusal) throw refusal;
  };
  // Retry once, since a cancelled statement may still lock its table for a moment. A drop is safe to repeat.
  const shouldRetry = (error: Error): boolean =>
    error instanceof CheckError && !(error instanceof DeniedError || error instanceof SignInError);
  try {
    const signal = cluster.deadline.cleanUpSignal;
    const attempt = (): Promise<void> => unlessAborted(cluster.sessions.inScratch(dropAll, false), signal);
    if (left.size > 0) await pRetry(attempt, { retries: 1, shouldRetry, signal });
  } catch (error) {
    warn(`Could not drop ${[...left].join(", ")}. ${problemOf(error).reason} Run \`writegate sweep\` later.`);
  }
  const confirmAll = [...emptied].map(async ([table, location]) => {
    const doubt = location && (await whyNotEmpty(cluster, location));
    if (!doubt) return void cluster.scratch.pending.delete(table);
    warn(`${table} was dropped, but ${doubt} Run \`writegate sweep\` later.`);
    left.add(table);
  });
  await Promise.all(confirmAll);
  return [...left];
}

async function whyNotEmpty(cluster: Cluster, location: string): Promise<string | undefined> {
  try {
    const files = await unlessAborted(cluster.server.fileSystem.list(location), cluster.deadline.cleanUpSignal);
    return files?.length ? `its files are left in ${location}.` : undefined;
  } catch (error) {
    return `its directory could not be seen. ${problemOf(error).reason}`;
  }
}

/** Drops a scratch table or view, and returns the table's directory so that the caller can check that it is empty. */
export async function dropScratchTable(
  cluster: Cluster,
  session: EngineSession,
  name: TableName,
): Promise<string | undefined> {
  const table = await describeTable(session, name);
  if (table?.viewQuery !== undefined) return void (await session.run(`DROP VIEW IF EXISTS ${quoteTable(name)}`));
  const statements = table ? session.dialect.dropWithFiles(table, await cluster.server.settings(session)) : [];
  for (const statement of statements) await session.run(statement);
  return table?.location;
}
