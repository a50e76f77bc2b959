import type { JobPredictor } from "../backends/predictor.js";
import { edited, editsOf, patchOf } from "../fixes/patch.js";
import type { Candidate } from "../fixes/subject.js";
import { subjectFor } from "../fixes/subject.js";
import { withFiles } from "../jobs/program.js";
import type { MeasuredOutput } from "../model/measurement.js";
import type { SourceFile } from "../model/script.js";
import type { JobToRun } from "../model/variant.js";
import { total } from "../numbers.js";
import { runsOf } from "../rules/appends.js";
import { breachesOf, RULES } from "../rules/breaches.js";
import { isRegression } from "../rules/findings.js";
import { evenFiles, sum } from "../rules/partition.js";
import type { Policy } from "../rules/policy.js";
import type { Finding, Fix } from "../rules/result.js";
import { decodeText } from "../sql/decode.js";
import type { Edit } from "../sql/traced.js";

/** A failing output, with the candidates that have not been ruled out. The first is the one on trial. */
type FailingOutput = { table: string; file: SourceFile; candidates: (Candidate & { inFile: Edit[] })[] };

type JudgedJob = { job: JobToRun; outputs: MeasuredOutput[]; findings: Finding[]; policy: Policy };

const MOST_TRIALS = 3;

/**
 * Reruns the job with a candidate for each failing output, and moves on to the next wherever one does not help.
 * Returns fixes by table, and only if one rerun cured them all and wrote the same rows.
 */
export async function tryFixes(
  judged: JudgedJob,
  trials: JobPredictor,
  progress: (message: string) => void,
): Promise<Map<string, Fix>> {
  const { job, outputs, policy } = judged;
  const { head } = job;
  const failing = outputs.flatMap((output) => failingOutput(output, judged, trials) ?? []);
  const breaches = (of: MeasuredOutput[]) => breachesOf(of, policy.limits, policy.runsPerPartition);
  const known = breaches(outputs);
  for (
    let trial = 0;
    trial < MOST_TRIALS && failing.length > 0 && failing.every(({ candidates }) => candidates.length > 0);
    trial++
  ) {
    const files = patchedFiles(failing);
    const patched = (file: SourceFile): SourceFile =>
      files.find(({ before }) => before.path === file.path)?.after ?? file;
    const readFile = (path: string) => [head.readFile(path)].map((file) => file && patched(file))[0];
    progress(`Trying a fix for ${job.path}`);
    const result = await trials.predictFix(withFiles(head, { file: patched(head.file), readFile }));
    const left = breaches(result?.outputs ?? []);
    const uncured = failing.filter(({ table }) => left.some(({ output }) => output.table === table));
    const harmsOthers = left.some(
      ({ rule, output, count }) =>
        !known.some((old) => old.rule === rule && old.output.table === output.table && old.count >= count),
    );
    if (result && uncured.length === 0 && !harmsOthers && (await result.hasSameRows())) {
      const patch = files.map(({ before, after }) => patchOf(before, after)).join("");
      const filesOf = (table: string): number =>
        sum(result.outputs.find((output) => output.table === table)?.partitions ?? [], ({ sizes }) => sizes.length);
      return new Map(
        failing.map(({ table, candidates }) => [
          table,
          { summary: candidates[0]?.summary ?? "", verified: true, patch, files: filesOf(table) },
        ]),
      );
    }
    for (const { candidates } of uncured.length > 0 ? uncured : failing) candidates.shift();
  }
  return new Map();
}

function failingOutput(
  output: MeasuredOutput,
  { job: { head }, findings, policy }: JudgedJob,
  trials: JobPredictor,
): FailingOutput | undefined {
  const { limits, failOn } = policy;
  // With `failOn: never`, what would have failed is still worth a fix.
  const wouldFail = ({ rule, status }: Finding): boolean =>
    failOn === "never" && isRegression(status) && RULES.some(({ name, warns }) => name === rule && !warns);
  const own = findings.filter(
    (finding) => finding.table === output.table && (finding.severity === "fail" || wouldFail(finding)),
  );
  const { statement, settings, isLastWrite } = output.writing ?? {};
  const file = statement?.origin ? head.readFile(statement.origin.path) : head.file;
  if (own.length === 0 || own.some(({ layer }) => layer === "partition-design") || !statement?.span || !file)
    return undefined;
  if (!couldBeCured(output, policy)) return undefined;
  const { span } = statement;
  const text = decodeText(file);
  const subject = subjectFor(
    output,
    text.slice(span.start, span.end),
    limits,
    own.some(({ layer }) => layer === "file-layout"),
  );
  const candidates = subject ? trials.proposeFixes(subject) : [];
  if (candidates.length === 0) return undefined;
  return {
    table: output.table,
    file,
    candidates: candidates.map((one) => ({
      ...one,
      inFile: editsOf(one, text, span, isLastWrite ? undefined : settings),
    })),
  };
}

/** Where appends pile up even from the fewest files that a run needs, no trial is worth its time. */
function couldBeCured(output: MeasuredOutput, { limits, runsPerPartition }: Policy): boolean {
  if (runsOf(output, runsPerPartition) === 1) return true;
  const partitions = output.partitions.map(({ spec, sizes }) => ({ spec, sizes: evenFiles(total(sizes), limits) }));
  return breachesOf([{ ...output, partitions }], limits, runsPerPartition).every(({ rule }) => rule.warns);
}

function patchedFiles(failing: FailingOutput[]): { before: SourceFile; after: SourceFile }[] {
  const files = new Map(failing.map(({ file }) => [file.path, file]));
  return [...files.values()].map((before) => {
    const edits = failing
      .filter(({ file }) => file.path === before.path)
      .flatMap(({ candidates }) => candidates[0]?.inFile ?? []);
    // Two outputs of one statement may ask for the same setting.
    return { before, after: edited(before, [...new Map(edits.map((edit) => [JSON.stringify(edit), edit])).values()]) };
  });
}
