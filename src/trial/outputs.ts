// What a job leaves behind, read from its workspace.
import type { TableInfo } from "../cluster/describe.js";
import { formatOf } from "../formats/index.js";
import type { Statement } from "../script/statement.js";
import type { MeasuredOutput, PartitionFiles } from "../writes/measurement.js";
import { Table } from "./table.js";
import type { Workspace } from "./workspace.js";

/** Every table whose files would stay, by its name in the report. */
export function lastingTables({ permanent, leftBehind }: Workspace): [name: string, table: Table][] {
  const standing = [...permanent].filter((pair): pair is [string, Table] => pair[1] instanceof Table);
  return [...standing, ...leftBehind.named(standing.map(([name]) => name))];
}

export function outputsOf(workspace: Workspace): MeasuredOutput[] {
  return lastingTables(workspace).flatMap(([name, { ledger, twin, model, tidying }]) => {
    const output = ledger.output(name, twin.buckets?.count);
    if (!output?.writing) return output ?? [];
    const { settings, statement } = output.writing;
    return { ...output, upkeep: tidying ?? formatOf(twin).upkeep(twin, settings, statement, model ?? twin) };
  });
}

/** Only those that still hold all of their output's rows, since a fix is proved by them. */
export function twinsOf(workspace: Workspace): Map<string, TableInfo> {
  const whole = lastingTables(workspace).filter(
    ([, { ledger }]) => !ledger.partitions.some((entry) => entry.isDetached),
  );
  return new Map(whole.map(([name, { twin }]) => [name, twin]));
}

/**
 * The least that a job leaves, if its trial ended at `stopped`, which writes `atLeast`. An output that one of the `later`
 * statements could clear or compact is left out. No output says how it was written, so that no fix is tried.
 */
export function lowerBoundOf(
  workspace: Workspace,
  stopped: Statement,
  atLeast: PartitionFiles[] | undefined,
  later: Statement[],
): MeasuredOutput[] {
  const [table = ""] = targetsOf(stopped);
  const isTemporary = workspace.temporary.has(table) || (stopped.form === "create-table" && stopped.temporary);
  const counted =
    atLeast?.length && !isTemporary ? [{ table, line: stopped.line, appends: false, partitions: atLeast }] : [];
  const earlier = outputsOf(workspace).filter((output) => !targetsOf(stopped).includes(output.table));
  const atRisk = new Set(later.filter(mayRemoveFiles).flatMap(targetsOf));
  return [...earlier, ...counted]
    .filter((output) => !atRisk.has(output.table))
    .map((output) => ({ ...output, writing: undefined }));
}

const targetsOf = (statement: Statement): string[] =>
  statement.form === "insert"
    ? statement.targets.map((into) => ("table" in into ? into.table : into.directory))
    : statement.writes;

const mayRemoveFiles = (statement: Statement): boolean =>
  statement.form === "insert"
    ? statement.targets.some(({ overwrite }) => overwrite)
    : !["analyze", "msck", "add-partition", "alter-table", "housekeeping"].includes(statement.form);
