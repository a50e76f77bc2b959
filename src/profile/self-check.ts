// Compares the prediction for a base with the files that the profile found of it in production.
import { PRODUCTION_MATCH } from "../estimate/constants.js";
import type { MeasuredOutput, PartitionFiles } from "../model/measurement.js";
import { grouped, total } from "../numbers.js";
import { dayIn, keyOf } from "../rules/partition-key.js";
import { counted, quoted, size } from "../words.js";
import type { OutputProfile } from "./format.js";

export type SelfCheck = { agrees: boolean; summary: string };

type Figures = { files: number; bytes: number };

const sumOf = (all: Figures[]): Figures => ({
  files: total(all.map(({ files }) => files)),
  bytes: total(all.map(({ bytes }) => bytes)),
});

/** A made-up value matches no recorded one, so the runs are summed over each column in which the prediction has any. */
function comparable(
  { by, runs }: OutputProfile,
  partitions: PartitionFiles[],
): { by: string[]; runs: (Figures & { values: string[] })[] } {
  const kept = [...by.keys()].filter((at) => {
    const known = new Set(runs.map(({ values }) => values[at]));
    const written = partitions.map(({ spec }) => keyOf(spec).get(by[at] ?? "") ?? "");
    return written.every((value) => known.has(value) || dayIn(value)) || new Set(written).size === 1;
  });
  const valuesOf = ({ values }: OutputProfile["runs"][number]): string[] => kept.map((at) => values[at] ?? "");
  const summed = grouped(runs, (run) => `${valuesOf(run)}`).map((some) => ({
    values: some.map(valuesOf)[0] ?? [],
    ...sumOf(some),
  }));
  return { by: kept.map((at) => by[at] ?? ""), runs: summed.filter(({ files }) => files > 0) };
}

/** Undefined if there is nothing to compare: the table had no files, or it holds those of several runs. */
export function selfCheck(output: MeasuredOutput, recorded: OutputProfile | undefined): SelfCheck | undefined {
  if (!recorded?.runs.some(({ files }) => files > 0) || output.appends || output.partitions.length === 0)
    return undefined;
  const { by, runs } = comparable(recorded, output.partitions);
  const runOf = ({ spec }: PartitionFiles): string => `${by.map((column) => keyOf(spec).get(column))}`;
  const written = grouped(output.partitions, runOf).map(([first]) => runOf(first as PartitionFiles));
  const shared = runs.filter(({ values }) => written.includes(`${values}`));
  // A day that production has not written, or that is made up, is taken to be like its typical day.
  const typical = runs.toSorted((a, b) => a.bytes - b.bytes)[runs.length >> 1] as Figures;
  const actual = sumOf(shared.length > 0 ? shared : written.map(() => typical));
  const figuresOf = (partitions: PartitionFiles[]): Figures => {
    const compared = partitions.filter(
      (one) => shared.length === 0 || shared.some(({ values }) => `${values}` === runOf(one)),
    );
    return sumOf(compared.map(({ sizes }) => ({ files: sizes.length, bytes: total(sizes) })));
  };
  const predicted = figuresOf(output.partitions);
  const range = [predicted, ...(output.extremes ?? []).map(figuresOf)];
  const isClose = (figure: keyof Figures): boolean => {
    const amounts = range.map((one) => one[figure]);
    const isInRange = Math.min(...amounts) <= actual[figure] && actual[figure] <= Math.max(...amounts);
    return isInRange || Math.abs(predicted[figure] / actual[figure] - 1) <= PRODUCTION_MATCH[figure];
  };
  const shown = ({ files, bytes }: Figures): string => `${counted(files, "file")} (${size(bytes)})`;
  return {
    agrees: isClose("files") && isClose("bytes"),
    summary: `The base is predicted to write ${shown(predicted)} to ${quoted(output.table)}, and the profile found ${shown(actual)} there.`,
  };
}
