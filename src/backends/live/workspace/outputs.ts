// What a job leaves behind, read from its workspace.

import type { MeasuredOutput, PartitionFiles } from "../../../model/measurement.js";
import type { Statement } from "../../../model/statement.js";
import type { TableInfo } from "../../../model/table.js";
import type { Workspace } from "./workspace.js";

export function outputsOf(workspace: Workspace): MeasuredOutput[] {
  return workspace.lastingTables().flatMap(([name, { writeLog, twin, model, compaction }]) => {
    const output = writeLog.output(name, twin.buckets?.count);
    if (!output?.writing) return output ?? [];
    const { settings, statement } = output.writing;
    return {
      ...output,
      maintenance:
        compaction ??
        workspace.cluster.server.dialect.formatOf(twin).maintenance(twin, settings, statement, model ?? twin),
    };
  });
}

/** Only those that still hold all of their output's rows, since a fix is proved by them. */
export function twinsOf(workspace: Workspace): Map<string, TableInfo> {
  const whole = workspace
    .lastingTables()
    .filter(([, { writeLog }]) => !writeLog.partitions.some((entry) => entry.isDetached));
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
  const isTemporary = workspace.isTemporary(table) || (stopped.form === "create-table" && stopped.temporary);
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
