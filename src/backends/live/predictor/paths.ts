// A shell wrapper with a conditional branch can leave different files on different days, so each path gets a trial.

import { isDeepStrictEqual } from "node:util";
import type { MeasuredOutput, UnappliedSetting } from "../../../model/measurement.js";
import type { Program } from "../../../model/script.js";
import { grouped, total } from "../../../numbers.js";
import type { FinishedTrial } from "./measure-variant.js";

/** The program along one path. Other sessions are emptied, not removed, so that indexes still match `clients`. */
const onPath = (program: Program, path: number[]): Program => ({
  ...program,
  sessions: program.sessions.map((statements, index) => (path.includes(index) ? statements : [])),
});

/** The program along its first path, which skips the optional branches that remove or rewrite files. */
export const mainPath = (program: Program): Program =>
  program.paths?.[0] ? onPath(program, program.paths[0]) : program;

const filesBeyondOne = ({ partitions }: MeasuredOutput): number =>
  total(partitions.map(({ sizes }) => sizes.length - 1));

/** Compares outputs by files beyond one per partition, then by number of partitions, then by whether they append. */
const harmOrder = (a: MeasuredOutput, b: MeasuredOutput): number =>
  filesBeyondOne(a) - filesBeyondOne(b) ||
  a.partitions.length - b.partitions.length ||
  Number(a.appends) - Number(b.appends);

/** Merges the unapplied settings of several paths into one entry for each key, with all its values. */
const mergeUnapplied = (all: UnappliedSetting[]): UnappliedSetting[] =>
  grouped(all, ({ key }) => key).map((same) => ({
    ...(same[0] as UnappliedSetting),
    values: same.every(({ values }) => isDeepStrictEqual(values, same[0]?.values))
      ? (same[0]?.values ?? [])
      : same.flatMap(({ values }) => values),
  }));

/** Measures every path, and keeps for each table the output with the most files. Fails if any path fails. */
export async function worstOfPaths(
  program: Program,
  measure: (path: Program) => Promise<FinishedTrial>,
): Promise<FinishedTrial> {
  const worst = await measure(mainPath(program));
  if (!program.paths || worst.outcome.status !== "measured") return worst;
  const { outputs, notes } = worst.outcome;
  for (const path of program.paths.slice(1)) {
    const { outcome, twins } = await measure(onPath(program, path));
    if (outcome.status !== "measured") return { outcome };
    const pastBudget = worst.outcome.pastBudget ?? outcome.pastBudget;
    const unapplied = mergeUnapplied([...(worst.outcome.unapplied ?? []), ...(outcome.unapplied ?? [])]);
    for (const output of outcome.outputs) {
      const at = outputs.findIndex(({ table }) => table === output.table);
      const [earlier, twin] = [outputs[at], twins?.get(output.table)];
      if (earlier && harmOrder(output, earlier) <= 0) continue;
      outputs[earlier ? at : outputs.length] = output;
      if (twin) worst.twins?.set(output.table, twin);
      if (outcome.method === "sample") Object.assign(worst.outcome, { ...outcome, outputs, notes });
    }
    Object.assign(worst.outcome, { pastBudget, unapplied });
  }
  notes.push(
    "A branch that may not run removes or rewrites files. Each table is judged as it stands with the most files.",
  );
  return worst;
}
