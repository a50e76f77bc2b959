import { waivedBecause } from "../rules/policy.js";
import type { Finding, Fix, JobResult, Result } from "../rules/result.js";
import { counted, number } from "../words.js";
import { asLines, type Block, type Line, listOf, type Span, type View, when } from "./blocks.js";
import { bySeverity } from "./headline.js";
import { howMeasured, provenance } from "./method.js";
import { baseBesideHead, fileSizes, type OutputPair, pairOf, sizeChart, worstPartitions } from "./tables.js";

export function location(path: string, line: number | undefined, { links }: View): Span {
  return { code: line ? `${path}:${line}` : path, url: links?.file?.(path, line) };
}

/** The blocks of the report on one job, below its heading. */
export function section(job: JobResult, result: Result, view: View): Block[] {
  const pairs = job.outputs.filter(({ files }) => files > 0).map((output) => pairOf(job, output, result));
  const tables = [...new Set(bySeverity(job.findings).map(({ table }) => table))];
  const atFault = tables.flatMap((table) => pairs.filter(({ head }) => head.table === table));
  const sound = pairs.filter(({ findings }) => findings.length === 0);
  const shown = [...atFault, ...sound].slice(0, view.sections);
  const sizes = shown.flatMap((pair) => [
    ...when(sound.includes(pair), baseBesideHead(pair), provenance(pair)),
    fileSizes(pair),
    sizeChart(pair),
  ]);
  const leftOut = pairs.length - shown.length;
  return [
    ...reasonOf(job, view),
    ...atFault.slice(0, view.sections).flatMap((pair) => faults(pair, view)),
    ...when<Block>(leftOut > 0, { paragraph: [`The JSON report has ${counted(leftOut, "more output")}.`] }),
    ...when<Block>(job.borderline, {
      paragraph: [{ strong: "Borderline." }, " The verdict changes inside the range of what is known."],
    }),
    ...when<Block>(job.verdict === "fail", {
      paragraph: ["If this layout is intended, add a waiver for the job to the config, with a reason."],
    }),
    ...when<Block>(sizes.length > 0, { fold: "File sizes", blocks: sizes }),
    ...(job.method ? [howMeasured(job, result, view)] : []),
  ];
}

function reasonOf({ path, line, reason }: JobResult, view: View): Block[] {
  const [first, ...rest] = reason?.split("\n") ?? [];
  if (first === undefined) return [];
  const opening = [location(path, line, view), ": ", first.replace(`Line ${line}: `, "")];
  return [{ paragraph: opening }, ...listOf(asLines(rest), view)];
}

function faults(pair: OutputPair, view: View): Block[] {
  const findings = bySeverity(pair.findings);
  const [lead] = findings;
  if (!lead) return [];
  const { fix } = findings.find((finding) => finding.fix) ?? lead;
  const where: Line = [" (", { code: lead.layer }, " at ", location(pair.job.path, lead.line, view), "). "];
  return [
    baseBesideHead(pair),
    provenance(pair),
    { list: findings.map((finding) => describe(finding, pair, view)) },
    ...worstPartitions(pair, lead),
    { paragraph: [{ strong: "Cause" }, ...where, lead.cause] },
    ...(fix ? fixBlocks(fix, view) : []),
    ...(lead.advice && !fix ? [{ paragraph: [{ strong: "What should help." }, " ", lead.advice] }] : []),
  ];
}

function describe(finding: Finding, { baseName = "base" }: OutputPair, { links }: View): Line {
  const { rule, severity, status, baseCount, waiver, borderline, harm } = finding;
  const base = { code: baseName };
  const had = number(baseCount ?? 0);
  const comparison: Record<Finding["status"], Line> = {
    new: [],
    worse: [" Worse than ", base, `, which has ${had}.`],
    old: [" Not a regression: ", base, ` has ${had}.`],
    waived: waiver ? [" ", waivedBecause(waiver)] : [],
  };
  const verb = `${severity === "fail" ? " fails" : " warns"}${borderline ? " (borderline)" : ""}: `;
  return [{ code: rule, url: links?.rule?.(rule) }, verb, harm, ...comparison[status]];
}

function fixBlocks({ summary, patch, files }: Fix, view: View): Block[] {
  const tooLong = { paragraph: ["The patch is too long to show. It is in the JSON report."] };
  return [
    { paragraph: [{ strong: "Fix." }, " ", summary] },
    patch.length <= view.patch ? { verbatim: patch, language: "diff" } : tooLong,
    { paragraph: [`Rerun with this edit: ${counted(files, "file")}, the same rows, and no rule broken.`] },
  ];
}
