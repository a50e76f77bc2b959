import type { Problem } from "../../errors.js";
/** The refusal of a script that is meant for the `other` engine, whose files a run on this one would not predict. */
export function wrongEngineProblem(other: string, cause: string, line?: number): Problem {
  const advice = `Check it with a config whose hive.url names ${other}, or waive \`not-checked\` for it.`;
  return { code: "refused", reason: `${cause} ${advice}`, line };
}
