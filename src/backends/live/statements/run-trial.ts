import { StatementError } from "../../../cluster/session.js";
import { CheckError } from "../../../errors.js";
import type { TrialResult } from "../../../model/measurement.js";
import type { Program } from "../../../model/script.js";
import { type Statement, writesRows } from "../../../model/statement.js";
import type { TableInfo } from "../../../model/table.js";
import { PastBudget } from "../method/budget.js";
import type { Method } from "../method/method.js";
import { lowerBoundOf, outputsOf, twinsOf } from "../workspace/outputs.js";
import { Table } from "../workspace/table.js";
import type { Workspace } from "../workspace/workspace.js";
import { changeRows } from "./change.js";
import { compact } from "./compact.js";
import { addPartitions, alter, clear, create, drop, rename, runOnTwin } from "./ddl.js";
import { JobSettings } from "./job-settings.js";
import { type Context, insert } from "./write.js";

const QUEUE = /^(?:hiveconf:)?(?:tez\.queue\.name|mapreduce\.job\.queuename|mapred\.(?:job\.)?queue\.name)$/;
/** Already expanded on this side. */
const VARIABLE = /^(?:hivevar:.*|(?:hiveconf:)?\w+)$/;

type Trial = Required<Pick<TrialResult, "outputs" | "unapplied">> & {
  twins: Map<string, TableInfo>;
  leftOut: Statement[];
};

/** Runs the programs in order, in one workspace. The last is the job; those before it fill tables that it reads. */
export async function runTrial(programs: Program[], workspace: Workspace, method: Method): Promise<Trial> {
  const all = programs.flatMap(({ sessions }) => sessions.flat());
  let leftOut: Statement[] = [];
  let unapplied: Trial["unapplied"] = [];
  for (const program of programs) {
    const isJob = program === programs.at(-1);
    const settings = new JobSettings(program.launchSettings ?? [], program.sessions.length);
    for (const [, table] of workspace.lastingTables()) table.writeLog.reset();
    leftOut = [];
    for (const statements of program.sessions.filter(({ length }) => length > 0)) {
      settings.startSession();
      await workspace.cluster.sessions.inScratch(async (session) => {
        const server = await workspace.cluster.server.settings(session);
        for (const statement of statements) {
          const later = all.slice(all.indexOf(statement) + 1);
          const isWrite = writesRows(statement);
          const context = {
            session,
            workspace,
            method,
            isReadLater: isWrite && later.some(writesRows),
            isUsedLater: isWrite && later.some((other) => mayUse(other, statement)),
            setByJob: statements
              .slice(0, statements.indexOf(statement))
              .flatMap((earlier) => (earlier.form === "set" ? earlier.key.replace(/^hiveconf:/, "") : [])),
            cores: isWrite ? settings.beforeWrite(session.dialect, server) : undefined,
          };
          const wasRun = await runStatement(statement, context, settings).catch((error) => {
            if (error instanceof PastBudget && isJob)
              error.outputs = lowerBoundOf(workspace, statement, error.atLeast, later);
            throw located(error, statement, workspace, isJob ? undefined : program.path);
          });
          if (!wasRun) leftOut.push(statement);
        }
      });
      workspace.endSession();
    }
    unapplied = settings.unapplied;
  }
  return { outputs: outputsOf(workspace), twins: twinsOf(workspace), leftOut, unapplied };
}

/** A view or a new name would hide a later use, so each counts as one. */
function mayUse(later: Statement, { writes }: Statement): boolean {
  const isUse = writesRows(later) || ["create-view", "rename", "compact"].includes(later.form);
  return isUse && later.reads.concat(later.writes).some((table) => writes.includes(table));
}

/** False if the statement was left out. */
async function runStatement(statement: Statement, context: Context, settings: JobSettings): Promise<boolean> {
  const { session, workspace, method } = context;
  switch (statement.form) {
    case "set":
      if (VARIABLE.test(statement.key) || (workspace.cluster.settings.queue && QUEUE.test(statement.key))) break;
      await settings.set(session, statement);
      break;
    case "use":
      // Table names are written out in full. Only a permanent function is still found through the current database.
      if (workspace.allow.functions.length > 0) await session.run(statement.text);
      break;
    case "resource":
      await session.run(statement.text);
      break;
    case "insert":
      await insert(statement, context);
      break;
    case "change":
      await changeRows(statement, context);
      break;
    case "compact":
      return compact(statement, context);
    case "create-table":
    case "create-view":
      await create(statement, context);
      break;
    case "drop":
      await drop(statement, context);
      break;
    case "rename":
      await rename(statement, context);
      break;
    case "truncate":
    case "drop-partition":
      await clear(statement, context);
      break;
    case "add-partition":
      await addPartitions(statement, context);
      break;
    case "alter-table":
      if (statement.partition) return false;
      await alter(statement, context);
      break;
    case "analyze": {
      const table = workspace.own(statement.table);
      if (!(table instanceof Table && table.writeLog.partitions.length > 0 && method.mayAnalyze(table.twin.name)))
        return false;
      await runOnTwin(statement, table, context);
      break;
    }
    case "create-database":
    case "housekeeping":
    case "msck":
    case "select":
    case "inspect":
      return false;
  }
  return true;
}

/** Says where the error arose, in the author's names. */
function located(error: unknown, statement: Statement, workspace: Workspace, upstream?: string): unknown {
  if (!(error instanceof CheckError) || error.code === "connection") return error;
  const { database, runId } = workspace.cluster.scratch;
  const scratchName = new RegExp(`(?:(?:\\w+\\.)?${database}[.@])?(wg_${runId}_\\w+)`, "g");
  const cause = error.message.replace(scratchName, (text, name) => workspace.originalOf(`${database}.${name}`) ?? text);
  const { line, origin } = statement;
  const place = origin ? `${origin.path}, line ${origin.line}` : line === 0 ? "In settings" : `Line ${line}`;
  const advice =
    error instanceof StatementError && /Exception|Error|hive configuration/.test(cause)
      ? " Correct the statement, and check again."
      : "";
  error.message = `${upstream ? `${upstream}, which fills a table for this job, was not measured. ` : ""}${place}: ${cause}${advice}`;
  return Object.assign(error, { line: upstream || line === 0 ? undefined : line });
}
