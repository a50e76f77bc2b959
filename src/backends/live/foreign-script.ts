import type { Problem } from "../../errors.js";
/** One engine's files say nothing of another's. Beeline can be a client of either, so it tells nothing. */
export function meantFor(other: string, cause: string, line?: number): Problem {
  const advice = `Check it with a config whose hive.url names ${other}, or waive \`not-checked\` for it.`;
  return { code: "refused", reason: `${cause} ${advice}`, line };
}
