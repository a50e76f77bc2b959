import type { SampleCoverage } from "../model/measurement.js";
import type { JobResult, Result } from "../rules/result.js";
import { counted, number, percent, quoted, size } from "../words.js";
import { type Block, type Line, listOf, type Span, type View, when } from "./blocks.js";
import { commandFor } from "./command.js";
import type { OutputPair } from "./tables.js";

const HOTTEST_SHOWN = 3;

/** The footnote that says whether the figures were measured, projected from a sample, or are a lower bound. */
export function provenance({ job, head }: OutputPair): Block {
  const whole = `${size(head.bytes)}, ${counted(head.partitionCount, "partition")}`;
  if (job.lowerBound)
    return {
      footnote: [`A lower bound (${whole}): the job was too large to run safely, so a query counted its files.`],
    };
  if (job.method === "whole")
    return { footnote: [`Measured (${whole}) by a run on the whole input.`, ...rangeOf(head)] };
  const sample =
    job.method === "profile"
      ? "from made-up rows that follow the profile"
      : `from a ${percent(job.sampledShare ?? 0)} sample`;
  return { footnote: [`Projected to a full run (~${whole}) ${sample}.`, ...rangeOf(head)] };
}

function rangeOf({ range }: OutputPair["head"]): Line {
  if (!range) return [];
  const between = ([low, high]: [number, number], shown: (value: number) => string) =>
    shown(low) === shown(high) ? shown(low) : `${shown(low)} to ${shown(high)}`;
  return [` Range: ${between(range.files, number)} files, ${between(range.bytes, size)}.`];
}

export function howMeasured(job: JobResult, result: Result, view: View): Block {
  const facts: Line[] = [
    [howItRan(job)],
    ...(job.coverage ?? []).map((coverage) => [...coverageOf(coverage), ...copyOf(coverage)]),
    ...(job.baseCoverage ?? []).map((coverage) => ["For the base, ", ...coverageOf(coverage), ...copyOf(coverage)]),
    ...(job.parallelism ? [[job.parallelism.summary]] : []),
    ...(job.notes ?? []).map((note) => [note]),
  ];
  return {
    fold: "How this was measured",
    blocks: [...listOf(facts, view), ...howToRepeat(job, result)],
  };
}

function howToRepeat(job: JobResult, result: Result): Block[] {
  const names = result.invocation?.withheld.map(quoted).join(", ");
  return [
    { paragraph: [`To repeat it, run this at the top of the repository${names ? `, with the same ${names}` : ""}:`] },
    { verbatim: commandFor("check", job, result), language: "sh" },
  ];
}

const timeOf = (iso: string): string => `${iso.slice(0, 16).replace("T", " ")} UTC`;

function howItRan({ engine, method = "whole", sampledShare = 0, inputBytes, measuredAt, seconds }: JobResult): string {
  const input = {
    whole: "the whole input",
    sample: `a sample of ${percent(sampledShare)} of the input's rows`,
    profile: "made-up rows",
  }[method];
  const ran = `${engine} ran it on ${input}, into scratch copies of its tables`;
  const reads = inputBytes ? ` The job reads ${size(inputBytes)}.` : "";
  if (!measuredAt) return `${ran}. With any base and fixes, the check took ${number(seconds)} s.${reads}`;
  const reuse = `Nothing that decides its files has changed since, so this check took that result, in ${number(seconds)} s.`;
  return `${ran}, on ${timeOf(measuredAt)}. ${reuse}${reads}`;
}

function copyOf(coverage: SampleCoverage): Line {
  const { copiedColumns, keptUntil } = coverage;
  if (!copiedColumns?.length) return [];
  const fate = keptUntil ? `is kept until ${timeOf(keptUntil)}` : "was not kept";
  return [" The copy, which holds ", { code: copiedColumns.join(", ") }, `, ${fate}.${scanOf(coverage)}`];
}

function scanOf({ scannedBytes, firstRowsOnly }: SampleCoverage): string {
  if (scannedBytes === undefined) return "";
  if (scannedBytes === 0) return " An earlier check made it, so this one did not scan the table.";
  return ` To make it, this check scanned ${firstRowsOnly ? "the keys" : "those columns"} in ${size(scannedBytes)} of files.`;
}

function coverageOf(coverage: SampleCoverage): Line {
  const { table, keys, unit, rows, sampledRows, thinnedKeys, wholeKeys, firstRowsOnly } = coverage;
  const share = `: ${number(sampledRows)} of ${counted(rows, "row")}, picked `;
  const end = firstRowsOnly ? " from the first rows of each mapper. The other rows were only counted." : ".";
  const picked: Line = [{ code: table }, share, ...(unit ? ["by ", { code: unit }] : ["one by one"]), end];
  if (keys.length === 0) return picked;
  const hottest = thinnedKeys
    .slice(0, HOTTEST_SHOWN)
    .flatMap(({ key, rate }, index): Span[] => [index === 0 ? " (" : ", ", { code: key }, ` to ${percent(rate)}`]);
  return [
    ...picked,
    " Of the values of ",
    { code: keys.join(", ") },
    `, ${number(wholeKeys)} kept every row and ${number(thinnedKeys.length)} ${thinnedKeys.length === 1 ? "was" : "were"} thinned`,
    ...hottest,
    ...when(hottest.length > 0, thinnedKeys.length > HOTTEST_SHOWN ? ", …)" : ")"),
    ".",
  ];
}
