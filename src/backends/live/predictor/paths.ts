// A wrapper with a branch that may not run can leave different files on different days. Each way is tried.

import { isDeepStrictEqual } from "node:util";
import type { MeasuredOutput, UnappliedSetting } from "../../../model/measurement.js";
import type { Program } from "../../../model/script.js";
import { grouped, total } from "../../../numbers.js";
import type { Tried } from "./approach.js";

/** Calls off the path are emptied and not removed, so that they still line up with `clients` and `launchSettings`. */
const along = (program: Program, path: number[]): Program => ({
  ...program,
  sessions: program.sessions.map((statements, index) => (path.includes(index) ? statements : [])),
});

/** The program without the branches that may take its files away. */
export const mainPath = (program: Program): Program =>
  program.paths?.[0] ? along(program, program.paths[0]) : program;

const filesBeyondOne = ({ partitions }: MeasuredOutput): number =>
  total(partitions.map(({ sizes }) => sizes.length - 1));

/** Orders outputs by their files beyond one to a partition, then by their partitions, then by whether they pile up. */
const harmOrder = (a: MeasuredOutput, b: MeasuredOutput): number =>
  filesBeyondOne(a) - filesBeyondOne(b) ||
  a.partitions.length - b.partitions.length ||
  Number(a.appends) - Number(b.appends);

/** One entry for each setting, with every value that any path gave it. */
const mergeUnapplied = (all: UnappliedSetting[]): UnappliedSetting[] =>
  grouped(all, ({ key }) => key).map((same) => ({
    ...(same[0] as UnappliedSetting),
    values: same.every(({ values }) => isDeepStrictEqual(values, same[0]?.values))
      ? (same[0]?.values ?? [])
      : same.flatMap(({ values }) => values),
  }));

/** For each table, the output of the path that leaves it with the most files. One path that fails, fails them all. */
export async function worstOfPaths(program: Program, measure: (path: Program) => Promise<Tried>): Promise<Tried> {
  const worst = await measure(mainPath(program));
  if (!program.paths || worst.outcome.status !== "measured") return worst;
  const { outputs, notes } = worst.outcome;
  for (const path of program.paths.slice(1)) {
    const { outcome, twins } = await measure(along(program, path));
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
