// What Hive itself says that a statement would write.

import { z } from "zod";
import { DeniedError, type SqlSession } from "../../cluster/session.js";
import type { Statement, TableName } from "../../model/statement.js";
import { analyse } from "../../sql/parse.js";
import { quoteTable } from "../../sql/quote.js";
import type { Dialect } from "../live/dialect.js";

const Authorization = z.object({
  OUTPUTS: z.array(z.string()),
  AUTHORIZATION_FAILURES: z.string().or(z.array(z.string())).optional(),
});

/** Undefined if Hive did not say. */
async function authorizationOf(session: SqlSession, text: string): Promise<z.infer<typeof Authorization> | undefined> {
  const { rows } = await session.run(`EXPLAIN FORMATTED AUTHORIZATION ${text}`);
  return Authorization.safeParse(JSON.parse(rows.map(([cell]) => cell).join("") || "{}")).data;
}

/** Where Hive puts the rows that a query returns: in the session's directory, or in Hive 4's cache of results. */
const RESULT_DIRECTORY = /\/(?:-mr-\d+|results-[\da-f-]{36}\/[\da-f-]{36})$/;

/** Forms that Hive handles in the session, or that only look. It has no plan for them. */
const UNPLANNED: Statement["form"][] = ["set", "use", "resource", "inspect"];

export const whyUnsafeOnHive: Dialect["whyUnsafe"] = async (session, { text, form }, { tables, database, scratch }) => {
  const { sparkSyntax } = analyse(text, database).notes;
  if (sparkSyntax) return `${sparkSyntax} is not Hive's syntax`;
  if (UNPLANNED.includes(form)) return undefined;
  const reply = await authorizationOf(session, text);
  if (!reply) return "Hive did not say what it would write";
  for (const output of reply.OUTPUTS) {
    // A MERGE counts its matches in a temporary table of the session.
    if (form === "change" && output === `${database}@merge_tmp_table`) continue;
    if (output === `database:${scratch.database}`) continue;
    if ((form === "select" || form === "analyze") && RESULT_DIRECTORY.test(output)) continue;
    const table = /^\w+@/.test(output) ? output.split("@", 2).join(".") : scratch.tableAt(output);
    if (!table || !tables.includes(table)) return `Hive says that it would write to ${output}`;
  }
  return undefined;
};

/** Explaining a plain CREATE TABLE touches nothing. */
export async function mayCreate(session: SqlSession, table: TableName): Promise<boolean> {
  const create = `CREATE EXTERNAL TABLE ${quoteTable(table)} (n int)`;
  const reply = await authorizationOf(session, create).catch((error: unknown) => {
    if (!(error instanceof DeniedError)) throw error;
  });
  return reply !== undefined && !reply.AUTHORIZATION_FAILURES?.length;
}
