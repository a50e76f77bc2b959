import type { MeasuredOutput, PartitionFiles } from "../model/measurement.js";
import type { Column } from "../model/table.js";
import type { PartitionWrite } from "../model/writes.js";
import { total } from "../numbers.js";
import { specOf } from "../sql/partitions.js";
import { fileSizeModel, type SizeCurve } from "./file-size.js";
import { expectedWriters, fileShares, missedWriterShare, reachableWriters } from "./occupancy.js";
import {
  estimateRows,
  type ObservedPartition,
  type PartitionEstimate,
  type SampleDoubt,
  type Weights,
} from "./partition-rows.js";

export type StratifiedSample = {
  columns: Column[];
  observed: ObservedPartition[];
  weights: Weights;
  curve: SizeCurve;
  /** The tasks that could write a partition in the trial. */
  writers: number;
  /** Production's writers for each of the trial's: the likeliest figure, the least and the most. */
  writerRatio: [central: number, low: number, high: number];
  merge?: (sizes: number[], rewritten: (bytes: number) => number) => number[];
  isPlainText: boolean;
};

export type Projection = {
  partitions: (PartitionWrite & { rows: number; sampleRows: number })[];
  doubt?: SampleDoubt;
  thin?: MeasuredOutput["thin"];
};

/** The middle of the range, or one of its corners. */
type Scenario = { writerRatio: number; files: -1 | 0 | 1; bytes: number };

/** What calibration cannot see: a sample's ids and times lie further apart, and its dictionaries are less full. */
const DENSER_IN_FULL = 0.93;
const MODEL_ERROR = 0.17;
/** Counts and sums over a few rows of each group have fewer digits than production's. */
const LONGER_TOTALS = 1.25;

/** The files that production would write, from those that the sample did. */
export function extrapolateStratified(evidence: StratifiedSample): Projection {
  const { observed, weights, columns, writerRatio } = evidence;
  const { estimates, doubt, isThin } = estimateRows(observed, weights);
  const error = weights.hasPartialAggregates
    ? LONGER_TOTALS
    : 1 + Math.hypot(MODEL_ERROR, 2 * samplingError(estimates));
  const cases: Scenario[] = [
    { writerRatio: writerRatio[0], files: 0, bytes: 1 },
    ...[1 / error, error].flatMap((bytes): Scenario[] => [
      { writerRatio: writerRatio[1], files: -1, bytes },
      { writerRatio: writerRatio[2], files: 1, bytes },
    ]),
  ];
  const maxReachable = maxReachableWriters(observed, evidence.writers);
  const [central = [], ...extremes] = cases.map((scenario) => sizesIn(scenario, estimates, maxReachable, evidence));
  const partitions = estimates.map(({ values, rows, model, isObserved }, index) => ({
    values,
    spec: specOf(columns, values),
    sizes: central[index] ?? [],
    extremes: extremes.map((sizes) => sizes[index] ?? []),
    paths: isObserved ? model.paths : [],
    rows,
    sampleRows: isObserved ? total(model.rows) : 0,
    ...(!isObserved && { estimated: true as const }),
  }));
  const thin = isThin ? { ceiling: doubt === "keys" ? undefined : worstCaseFiles(evidence) } : undefined;
  return { partitions, doubt, thin };
}

/** The standard error of the total, as a share of it. */
function samplingError(estimates: PartitionEstimate[]): number {
  const variances = estimates.map(
    ({ rows, model, weight }) =>
      (rows ** 2 * (1 - weight.kept / weight.rows)) / Math.max(1, Math.min(weight.units, total(model.rows))),
  );
  return Math.sqrt(Math.max(0, total(variances))) / total(estimates.map(({ rows }) => rows)) || 0;
}

/** No partition is taken to reach more writers than the well-filled ones did. */
function maxReachableWriters(observed: ObservedPartition[], writers: number): number {
  const filled = observed.filter(({ rows }) => rows.length > 0 && total(rows) >= 3 * rows.length);
  return filled.length > 0
    ? filled.reduce((most, { rows }) => Math.max(most, reachableWriters(rows.length, total(rows), writers)), 1)
    : writers;
}

const isScaledUp = ({ rows, model, isObserved }: PartitionEstimate): boolean =>
  isObserved && model.rows.length > 0 && rows > total(model.rows);

function sizesIn(
  scenario: Scenario,
  estimates: PartitionEstimate[],
  maxReachable: number,
  evidence: StratifiedSample,
): number[][] {
  const { curve, merge, weights, isPlainText } = evidence;
  const totals = weights.hasPartialAggregates ? LONGER_TOTALS : 1;
  const scaledUp = estimates.filter(isScaledUp).map(({ rows, model }) => ({ rows, sampleRows: model.rows }));
  const missed = scenario.files === 1 ? missedWriterShare(scaledUp, maxReachable) : 0;
  let carried = 0;
  return estimates.map((estimate) => {
    const { rows, model, isObserved, isUpperBoundOnly } = estimate;
    if (isUpperBoundOnly && scenario.files < 1) return [];
    const [files, sampleRows] = [model.rows.length, total(model.rows)];
    const empty = model.sizes.toSorted((a, b) => a - b).slice(0, model.sizes.length - files);
    if (files === 0) return empty;
    const sizeOf = fileSizeModel(curve, model.rows, total(model.sizes) - total(empty));
    const isExact = isObserved && rows === sampleRows;

    const reachable = reachableWriters(files, sampleRows, maxReachable);
    const ratio = scenario.writerRatio;
    const likeliest = Math.min(
      reachable * ratio,
      (files * expectedWriters(reachable * ratio, rows)) / expectedWriters(reachable, sampleRows),
    );
    const guessed = isExact
      ? 0
      : Math.abs(likeliest - files * ratio) * 0.5 + (isObserved ? 0.02 : 0.05) * (likeliest - 1);
    const ifUneven = missed > 0 && isScaledUp(estimate) ? ratio * (files + missed * (maxReachable - files)) : 0;
    // Rounding errors are carried to the next partition, so that the total stays true.
    const wanted = Math.min(Math.ceil(rows), Math.max(1, ifUneven, likeliest + scenario.files * guessed));
    const count = Math.abs(wanted - files) < 0.02 ? files : Math.max(1, Math.round(wanted + carried));
    carried += wanted - count;

    const density = isExact || isPlainText ? 1 : DENSER_IN_FULL;
    const grown = (size: number): number => (isExact && totals === 1 ? size : size * scenario.bytes * density * totals);
    const sizes =
      isExact && count === files
        ? model.sizes.map(grown)
        : [
            ...fileShares(model.rows, count, isExact).map((share) => grown(sizeOf(rows * share))),
            ...empty.slice(Math.max(0, count - files)),
          ];
    const final = merge ? merge(sizes, (bytes) => grown(sizeOf((rows * bytes) / total(sizes)))) : sizes;
    return final.map(Math.round);
  });
}

/** A partition with so many rows in the sample shows how many writers reach it. */
const TELLING_ROWS = 20;
/** A larger ceiling would break a rule anyway. */
const MOST_FILES = 100_000;

/**
 * The worst that a thin sample could hide: a tiny file from every writer, in every partition that the survey expects.
 * Undefined if the partitions are not known.
 */
export function worstCaseFiles({
  observed,
  weights,
  columns,
  writers,
  writerRatio,
  merge,
}: StratifiedSample): PartitionFiles[] | undefined {
  const reaches = observed.flatMap(({ rows }) =>
    total(rows) >= TELLING_ROWS ? reachableWriters(rows.length, total(rows), writers) : [],
  );
  const reachable = reaches.length > 0 ? reaches.reduce((most, one) => Math.max(most, one)) : writers;
  const tiny = Array<number>(Math.max(1, Math.round(reachable * writerRatio[2]))).fill(1);
  const sizes = merge ? merge(tiny, Number) : tiny;
  const { expected } = weights;
  if (!expected || expected.length * sizes.length > MOST_FILES) return undefined;
  const known = (values: (string | undefined)[]): string[] =>
    values.map((value, index) => value ?? observed[0]?.values[index] ?? "");
  return expected.map(({ values }) => ({ spec: specOf(columns, known(values)), sizes }));
}
