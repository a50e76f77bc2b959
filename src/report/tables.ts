import type { Finding, JobResult, Output, Result } from "../rules/result.js";
import { counted, limitSize, number, percent, size } from "../words.js";
import { type Block, type Line, when } from "./blocks.js";
import { fullestPartition } from "./headline.js";

const BAR_WIDTH = 20;
const SURPLUS = "Surplus files (more than the data needs)";

type Row = { label: string; value: (output: Output) => string; limit?: string; atFault?: boolean };

/** One output of a job, with the base's output of the same name. */
export type OutputPair = { job: JobResult; head: Output; base?: Output; baseName?: string; findings: Finding[] };

export function pairOf(job: JobResult, head: Output, { base }: Result): OutputPair {
  return {
    job,
    head,
    base: job.baseOutputs?.find(({ table, files }) => table === head.table && files > 0),
    baseName: base?.name,
    findings: job.findings.filter(({ table }) => table === head.table),
  };
}

const sizeIn = ({ method }: JobResult, bytes: number): string => `${method !== "whole" ? "~" : ""}${size(bytes)}`;

export function baseBesideHead(pair: OutputPair): Block {
  const { job, head, base, findings } = pair;
  const { limits } = job;
  const broken = (name: Finding["rule"]): Finding | undefined => findings.find(({ rule }) => rule === name);
  const atMost = (limit: number | undefined): string | undefined =>
    limit === undefined ? undefined : `at most ${number(limit)}`;
  const countRow = (finding: Finding | undefined, label: string, limit?: string): Row[] => {
    const value = (output: Output): string => number((output === head ? finding?.count : finding?.baseCount) ?? 0);
    return when(finding, { label, value, limit, atFault: limit !== undefined });
  };
  // An average that rounds to the same text as its limit is shown in exact bytes.
  const average = (output: Output): string => {
    const bytes = averageOf(output);
    return limits && size(bytes) === size(limits.minAverageFileSize) ? `${number(bytes)} B` : sizeIn(job, bytes);
  };
  const smallAverage = broken("average-file-size");
  const tolerated = atMost(limits?.toleratedFiles);
  return figuresTable(pair, [
    { label: "Files per run", value: ({ files }) => number(files) },
    ...when(Math.max(head.runsPerPartition, base?.runsPerPartition ?? 1) > 1, ...runRows(head)),
    // The heading counts small files, so its figures are found here too.
    ...when<Row>(smallAverage, {
      label: "Small files among them",
      value: (output) => number((output.afterRuns ?? output).smallFiles),
    }),
    // `files-per-partition` counts surplus files too, but has no limit on them.
    ...countRow(smallAverage ?? broken("files-per-partition"), SURPLUS, smallAverage && tolerated),
    ...countRow(broken("hidden-small-files"), "Small files beside large ones", tolerated),
    ...countRow(broken("tiny-partitions"), "Tiny partitions", limits && `${atMost(limits.maxTinyPartitions)} a day`),
    {
      label: "Most files in a partition",
      value: (output) => number(fullestPartition(output)),
      limit: atMost(limits?.maxFilesPerPartition),
      atFault: !!broken("files-per-partition"),
    },
    {
      label: "Average file size",
      value: average,
      limit: limits && `at least ${limitSize(limits.minAverageFileSize)}`,
      // The rule takes each partition's own average, so the whole table's can be within the limit.
      atFault: !!smallAverage && averageOf(head) < (limits?.minAverageFileSize ?? 0),
    },
    ...when<Row>(broken("oversized-file"), {
      label: "Largest file",
      value: ({ largestFileBytes }) => sizeIn(job, largestFileBytes),
      limit: limits && `at most ${limitSize(limits.maxFileSize)}`,
      atFault: true,
    }),
  ]);
}

/** For an output with no finding, whose table shows an average that is under its limit. */
export function whySmallPasses({ job: { limits }, head }: OutputPair): Block[] {
  if (!limits || averageOf(head) >= limits.minAverageFileSize) return [];
  const surplus = counted(limits.toleratedFiles, "more file");
  const words = `The small average passes, as the rule counts only files beyond those that the data needs, and allows ${surplus}.`;
  return [{ paragraph: [words] }];
}

const averageOf = ({ averageFileBytes, afterRuns }: Output): number =>
  afterRuns ? Math.round(afterRuns.bytes / afterRuns.files) : averageFileBytes;

const runRows = ({ judgedOver }: Output): Row[] => [
  {
    label: `Runs per partition${judgedOver ? ` in ${judgedOver}` : ""}`,
    value: ({ runsPerPartition }) => number(runsPerPartition),
  },
  { label: `Files after ${judgedOver ?? "those runs"}`, value: (output) => number((output.afterRuns ?? output).files) },
];

export function fileSizes(pair: OutputPair): Block {
  const share = (count: number, { files }: Output) =>
    count === 0 ? "0" : `${number(count)} (${percent(count / files)})`;
  return figuresTable(pair, [
    { label: "Median file", value: ({ medianFileBytes }) => sizeIn(pair.job, medianFileBytes) },
    { label: "90th percentile", value: ({ p90FileBytes }) => sizeIn(pair.job, p90FileBytes) },
    { label: "Small files", value: (output) => share(output.smallFiles, output) },
    { label: "Empty files", value: (output) => share(output.emptyFiles, output) },
  ]);
}

/** A table of figures for the base and the head, side by side. A new job gets no column for the base. */
function figuresTable({ head, base, baseName }: OutputPair, rows: Row[]): Block {
  const hasLimits = rows.some(({ limit }) => limit);
  const header: Line[] = [
    [{ code: head.table }],
    ...when<Line>(base, [{ code: baseName ?? "base" }]),
    [baseName ? "This change" : "This job"],
    ...when<Line>(hasLimits, ["Limit"]),
  ];
  const body = rows.map(({ label, value, limit = "", atFault }): Line[] => [
    [label],
    ...(base ? [[value(base)]] : []),
    [atFault ? { strong: value(head) } : value(head)],
    ...when<Line>(hasLimits, [limit]),
  ]);
  return { table: [header, ...body], leftColumns: 1 };
}

export function worstPartitions({ job, head }: OutputPair, { worstPartitions: worst }: Finding): Block[] {
  if (worst.every(({ spec }) => spec === "")) return [];
  const rows = worst.map(({ spec, files, baseFiles = files, bytes, needed }): Line[] => [
    [{ code: spec }],
    [...when(baseFiles !== files, `${number(baseFiles)} → `), { strong: number(files) }],
    [sizeIn(job, bytes / files)],
    [number(needed)],
  ]);
  return [
    { paragraph: [{ strong: "Worst partitions" }, ` (${worst.length} of ${number(head.partitionCount)})`] },
    { table: [[["Partition"], ["Files"], ["Average size"], ["Files needed"]], ...rows], leftColumns: 1 },
  ];
}

function bandName(from: number, to?: number): string {
  if (to === undefined) return `${limitSize(from)} or more`;
  return from === 0 ? `under ${limitSize(to)}` : `${limitSize(from)} to ${limitSize(to)}`;
}

export function sizeChart({ head, base }: OutputPair): Block {
  const sides = base ? [base, head] : [head];
  const filesAt = (index: number) => sides.map(({ sizeBands }) => sizeBands[index]?.files ?? 0);
  const tallest = Math.max(1, ...head.sizeBands.flatMap((_, index) => filesAt(index)));
  const bar = (files: number) =>
    files ? `${"█".repeat(Math.ceil((files / tallest) * BAR_WIDTH))} ${number(files)}` : "·";
  const rows = head.sizeBands.map(({ fromBytes }, index) => [
    bandName(fromBytes, head.sizeBands[index + 1]?.fromBytes),
    ...filesAt(index).map(bar),
  ]);
  const lines = [["File size", ...(base ? ["Before", "After"] : ["Files"])], ...rows];
  const width = (column: number) => Math.max(...lines.map((cells) => cells[column]?.length ?? 0)) + 3;
  const padded = (cells: string[]): string => cells.map((cell, column) => cell.padEnd(width(column))).join("");
  const chart = lines.map((cells) => padded(cells).trimEnd());
  return { verbatim: chart.join("\n"), language: "text" };
}
