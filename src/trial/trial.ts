import type { TableInfo } from "../cluster/describe.js";
import { StatementError } from "../cluster/session.js";
import { CheckError } from "../errors.js";
import { formatOf } from "../formats/index.js";
import type { Script } from "../script/source.js";
import { type Statement, writesRows } from "../script/statement.js";
import type { MeasuredOutput } from "../writes/measurement.js";
import type { Writer } from "../writes/writer.js";
import { changeRows } from "./change.js";
import { compact } from "./compact.js";
import { addPartitions, alter, clear, create, drop, rename, runOnTwin } from "./ddl.js";
import { Table } from "./table.js";
import type { Workspace } from "./workspace.js";
import { type Context, insert } from "./write.js";

/** A job's statements, in one list for each Hive session. */
export type Program = { path: string; sessions: Statement[][] } & Pick<Script, "clients" | "launchSettings" | "paths">;

const QUEUE = /^(?:hiveconf:)?(?:tez\.queue\.name|mapreduce\.job\.queuename|mapred\.(?:job\.)?queue\.name)$/;
/** Spark fixes these when it starts, and refuses them in a session. */
const AT_LAUNCH = /^spark\.(?:executor|driver|dynamicAllocation|yarn|app|speculation|default)\b/;
/** Already expanded on this side. */
const VARIABLE = /^(?:hivevar:.*|(?:hiveconf:)?\w+)$/;

/** Runs the programs in order, in one workspace. The last is the job; those before it fill tables that it reads. */
export async function runTrial(
  programs: Program[],
  workspace: Workspace,
  writer: Writer,
): Promise<{ outputs: MeasuredOutput[]; twins: Map<string, TableInfo>; leftOut: Statement[] }> {
  const all = programs.flatMap(({ sessions }) => sessions.flat());
  let leftOut: Statement[] = [];
  for (const program of programs) {
    for (const meaning of workspace.permanent.values()) if (meaning instanceof Table) meaning.ledger.disown();
    leftOut = [];
    for (const statements of program.sessions) {
      await workspace.site.inSession(async (hive) => {
        for (const statement of statements) {
          const later = all.slice(all.indexOf(statement) + 1);
          const isReadLater = writesRows(statement) && later.some(writesRows);
          const isUsedLater = writesRows(statement) && later.some((other) => mayUse(other, statement));
          const setByJob = statements
            .slice(0, statements.indexOf(statement))
            .flatMap((earlier) => (earlier.form === "set" ? earlier.key.replace(/^hiveconf:/, "") : []));
          const wasRun = await runStatement(statement, {
            hive,
            workspace,
            writer,
            isReadLater,
            isUsedLater,
            setByJob,
          }).catch((error) => {
            throw located(error, statement, workspace, program === programs.at(-1) ? undefined : program.path);
          });
          if (!wasRun) leftOut.push(statement);
        }
      });
      workspace.temporary.clear();
    }
  }
  const outputs = [...workspace.permanent].flatMap(
    ([name, meaning]) => (meaning instanceof Table && outputOf(name, meaning)) || [],
  );
  const twins = [...workspace.permanent].flatMap(([name, meaning]) =>
    meaning instanceof Table ? [[name, meaning.twin] as const] : [],
  );
  return { outputs, twins: new Map(twins), leftOut };
}

/** A view or a new name would hide a later use, so each counts as one. */
function mayUse(later: Statement, { writes }: Statement): boolean {
  const isUse = writesRows(later) || ["create-view", "rename", "compact"].includes(later.form);
  return isUse && later.reads.concat(later.writes).some((table) => writes.includes(table));
}

function outputOf(name: string, { ledger, twin, model, tidying }: Table): MeasuredOutput | undefined {
  const output = ledger.output(name, twin.buckets?.count);
  if (!output?.writing) return output;
  const { settings, statement } = output.writing;
  return { ...output, upkeep: tidying ?? formatOf(twin).upkeep(twin, settings, statement, model ?? twin) };
}

/** False if the statement was left out. */
async function runStatement(statement: Statement, context: Context): Promise<boolean> {
  const { hive, workspace, writer } = context;
  switch (statement.form) {
    case "set":
      if (VARIABLE.test(statement.key) || (workspace.site.settings.queue && QUEUE.test(statement.key))) break;
      if (hive.dialect === "spark" && AT_LAUNCH.test(statement.key)) break;
      await hive.run(statement.text);
      break;
    case "use":
      // Table names are written out in full. Only a permanent function is still found through the current database.
      if (workspace.allow.functions.length > 0) await hive.run(statement.text);
      break;
    case "resource":
      await hive.run(statement.text);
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
      if (!(table instanceof Table && table.ledger.partitions.length > 0 && writer.mayAnalyze(table.twin.name)))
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
function located(error: unknown, statement: Statement, { originals, site }: Workspace, upstream?: string): unknown {
  if (!(error instanceof CheckError) || error.code === "connection") return error;
  const { database, runId } = site.scratch;
  const scratchName = new RegExp(`(?:(?:\\w+\\.)?${database}[.@])?(wg_${runId}_\\w+)`, "g");
  const cause = error.message.replace(scratchName, (text, name) => originals.get(`${database}.${name}`) ?? text);
  const { line, origin } = statement;
  const place = origin ? `${origin.path}, line ${origin.line}` : line === 0 ? "In settings" : `Line ${line}`;
  const advice =
    error instanceof StatementError && /Exception|Error|hive configuration/.test(cause)
      ? " Correct the statement, and check again."
      : "";
  error.message = `${upstream ? `${upstream}, which fills a table for this job, was not measured. ` : ""}${place}: ${cause}${advice}`;
  return Object.assign(error, { line: upstream || line === 0 ? undefined : line });
}
