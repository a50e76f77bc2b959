// The guard's second check on Hive: EXPLAIN AUTHORIZATION lists what a statement would write.

import { z } from "zod";
import { DeniedError, type SqlSession } from "../../cluster/session.js";
import { ignoring } from "../../errors.js";
import type { Statement, TableName } from "../../model/statement.js";
import { analyse } from "../../sql/parse.js";
import { quoteTable } from "../../sql/quote.js";
import type { Dialect } from "../live/dialect.js";

const Authorization = z.object({
  OUTPUTS: z.array(z.string()),
  AUTHORIZATION_FAILURES: z.string().or(z.array(z.string())).optional(),
});

/** Undefined if the reply has no list of outputs. */
async function authorizationOf(session: SqlSession, text: string): Promise<z.infer<typeof Authorization> | undefined> {
  const { rows } = await session.run(`EXPLAIN FORMATTED AUTHORIZATION ${text}`);
  return Authorization.safeParse(JSON.parse(rows.map(([cell]) => cell).join("") || "{}")).data;
}

/** Matches the directory for a query's result rows: one of the session's own, or one in Hive 4's result cache. */
const RESULT_DIRECTORY = /\/(?:-mr-\d+|results-[\da-f-]{36}\/[\da-f-]{36})$/;

/** Statements that only change the session or read metadata. Hive has no query plan to explain for them. */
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

/** Asks the authorizer whether the account may create this table. The EXPLAIN creates nothing. */
export async function mayCreate(session: SqlSession, table: TableName): Promise<boolean> {
  const create = `CREATE EXTERNAL TABLE ${quoteTable(table)} (n int)`;
  const reply = await ignoring(DeniedError, authorizationOf(session, create));
  return reply !== undefined && !reply.AUTHORIZATION_FAILURES?.length;
}
