import type { Check, Run } from "../../support/runs.js";

export type Outcome = { name: string; full: Run; check: Check };

const WIDTHS = [30, 28, 13, 6, 8];
const row = (cells: string[]): string => cells.map((cell, index) => cell.padEnd(WIDTHS[index] ?? 0)).join(" ");

export const HEADING = row(["change", "full/check", "files", "bytes", "seconds"]);

export function lineFor({ name, full, check }: Outcome): string {
  const [output] = check.outputs;
  return row([
    name,
    `${full.verdict}/${check.verdict}${check.borderline ? ", borderline" : ""}`,
    `${full.files}/${output?.files ?? "-"}`,
    output ? (output.bytes / full.bytes).toFixed(2) : "-",
    check.seconds.toFixed(0),
    check.reason ?? "",
  ]);
}

/** A job that got no figures counts as one whose files are not within 25%. */
function figuresOf(all: Outcome[]) {
  const count = (test: (outcome: Outcome) => unknown): number => all.filter(test).length;
  const isWithin = (figure: "files" | "bytes") => (one: Outcome) =>
    Math.abs(one.check.outputs[0]?.[figure] / one.full[figure] - 1) <= 0.25;
  return {
    jobs: all.length,
    passing: count(({ full }) => full.verdict === "pass"),
    falsePasses: count(
      ({ full, check }) => full.verdict === "fail" && !["fail", "not-checked"].includes(check.verdict),
    ),
    same: count(({ full, check }) => full.verdict === check.verdict),
    notChecked: count(({ check }) => check.verdict === "not-checked"),
    falseFails: count(({ full, check }) => full.verdict === "pass" && check.verdict === "fail" && !check.borderline),
    files: count(isWithin("files")),
    bytes: count(isWithin("bytes")),
    longest: Math.max(...all.map(({ check }) => check.seconds)),
  };
}

export function summaryOf(all: Outcome[]): string {
  const { jobs, ...figures } = figuresOf(all);
  return [
    `Pass in full: ${figures.passing} of ${jobs}`,
    `Exit 0 where the full run fails: ${figures.falsePasses}`,
    `Verdict equal to the full run's: ${figures.same} of ${jobs}`,
    `Not checked: ${figures.notChecked}; failed wrongly, and not borderline: ${figures.falseFails}`,
    `Files within 25%: ${figures.files} of ${jobs}`,
    `Bytes within 25%: ${figures.bytes} of ${jobs}`,
    `Longest check, of head and base: ${figures.longest.toFixed(0)} s`,
  ].join("\n");
}

export function missedGoals(all: Outcome[]): string[] {
  const { jobs, falsePasses, same, falseFails, files } = figuresOf(all);
  const isMet = {
    "no check exits 0 where the full run fails": falsePasses === 0,
    "90% of verdicts equal the full run's": same >= 0.9 * jobs,
    "every other verdict is borderline or not-checked": falseFails === 0,
    "files are within 25% on 85% of jobs": files >= 0.85 * jobs,
  };
  return Object.keys(isMet).filter((goal) => !isMet[goal]);
}
