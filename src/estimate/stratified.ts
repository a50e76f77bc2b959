import type { MeasuredOutput, PartitionFiles } from "../model/measurement.js";
import type { Column } from "../model/table.js";
import type { PartitionWrite } from "../model/writes.js";
import { total } from "../numbers.js";
import { specOf } from "../sql/partitions.js";
import { COMPRESSION, STRATIFIED } from "./constants.js";
import { fileSizeModel, type SizeCurve } from "./file-size.js";
import { expectedWriters, fileShares, gainFromMoreReducers, missedWriterShare, reachableWriters } from "./occupancy.js";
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
  /** The number of tasks in the trial's writing stage. */
  writers: number;
  /** Production's writers divided by the trial's: the likeliest ratio, the lowest and the highest. */
  writerRatio: [central: number, low: number, high: number];
  /** The trial's reducers as a share of production's, if it was given fewer on purpose. */
  reducerShare?: number;
  /**
   * Gives a partition's file sizes after the engine's merge. `rewritten` sizes one file made of so many bytes.
   * Fewer writers can leave more files, by escaping the merge. So if the writers may be as far off as the factor
   * `otherWriters`, it gives the most files that fewer would leave, or the fewest that more would.
   */
  merge?: (sizes: number[], rewritten: (bytes: number) => number, otherWriters?: number) => number[];
  isPlainText: boolean;
};

export type Projection = {
  partitions: (PartitionWrite & { rows: number; sampleRows: number })[];
  doubt?: SampleDoubt;
  thin?: MeasuredOutput["thin"];
};

/** The centre of the range or a corner of it. `files` is the direction of the error, and `bytes` a factor on sizes. */
type Scenario = { writerRatio: number; files: -1 | 0 | 1; bytes: number };

/** Extrapolates the files that a stratified sample wrote to those that production would write, with a range. */
export function extrapolateStratified(sample: StratifiedSample): Projection {
  const { observed, weights, columns, writerRatio } = sample;
  const { estimates, doubt, isThin } = estimateRows(observed, weights);
  const modelError = Math.hypot(COMPRESSION.relativeError, 2 * samplingError(estimates));
  const error = weights.hasPartialAggregates ? STRATIFIED.partialAggregateGrowth : 1 + modelError;
  const [least, most] = narrowRowsError(estimates, sample);
  const cases: Scenario[] = [
    { writerRatio: writerRatio[0], files: 0, bytes: 1 },
    ...[Math.min(1 / error, least), Math.max(error, most)].flatMap((bytes): Scenario[] => [
      { writerRatio: writerRatio[1], files: -1, bytes },
      { writerRatio: writerRatio[2], files: 1, bytes },
    ]),
  ];
  const [central = [], ...extremes] = cases.map((scenario) => sizesIn(scenario, estimates, sample));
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
  const thin = isThin ? { ceiling: doubt === "keys" ? undefined : worstCaseFiles(sample) } : undefined;
  return { partitions, doubt, thin };
}

/** The relative standard error of all rows: sqrt(sum of N^2 * (1 - rate) / n) / sum of N, for N rows from n units. */
function samplingError(estimates: PartitionEstimate[]): number {
  const variances = estimates.map(
    ({ rows, model, weight }) =>
      (rows ** 2 * (1 - weight.kept / weight.rows)) / Math.max(1, Math.min(weight.units, total(model.rows))),
  );
  return Math.sqrt(Math.max(0, total(variances))) / total(estimates.map(({ rows }) => rows)) || 0;
}

/**
 * The least and the most that production's bytes may be, as factors, by errors of a few bytes a row. They matter only
 * for rows of little more than ids and counts. A sequence costs almost nothing, but a share p of it costs about
 * log2(e / p) bits a row for its gaps. Counts over a few rows of each group are nearly equal, and production's are not.
 */
function narrowRowsError(estimates: PartitionEstimate[], sample: StratifiedSample): [least: number, most: number] {
  const { curve, weights, isPlainText } = sample;
  let [rows, bytes, headers, gaps] = [0, 0, 0, 0];
  for (const estimate of estimates) {
    const [files, sampleRows] = [estimate.model.rows.length, total(estimate.model.rows)];
    if (files === 0) continue;
    const sizeOf = fileSizeModel(curve, estimate.model.rows, total(estimate.model.sizes));
    rows += estimate.rows;
    bytes += files * sizeOf(estimate.rows / files);
    headers += files * sizeOf(0);
    if (estimate.rows > sampleRows) gaps += (estimate.rows * Math.log2((Math.E * estimate.rows) / sampleRows)) / 8;
  }
  if (bytes === 0) return [1, 1];
  const saved = isPlainText ? 0 : COMPRESSION.sequenceColumns * gaps;
  const added = weights.hasPartialAggregates ? COMPRESSION.bytesOfTotals * rows : 0;
  const matters = (change: number): boolean => change >= COMPRESSION.narrowShare * bytes;
  return [matters(saved) ? Math.max(headers, bytes - saved) / bytes : 1, matters(added) ? 1 + added / bytes : 1];
}

/** The most writers that any well-filled partition reached. Sparse partitions are assumed to reach no more. */
function maxReachableWriters(observed: ObservedPartition[], writers: number): number {
  const filled = observed.filter(
    ({ rows }) => rows.length > 0 && total(rows) >= STRATIFIED.filledFileRows * rows.length,
  );
  return filled.length > 0
    ? filled.reduce((most, { rows }) => Math.max(most, reachableWriters(rows.length, total(rows), writers)), 1)
    : writers;
}

const isScaledUp = ({ rows, model, isObserved }: PartitionEstimate): boolean =>
  isObserved && model.rows.length > 0 && rows > total(model.rows);

/**
 * Each partition's file sizes in one scenario. The file count is the observed count times the ratio of two occupancy
 * estimates: the writers hit by production's rows, over the writers hit by the sample's rows.
 */
function sizesIn(scenario: Scenario, estimates: PartitionEstimate[], sample: StratifiedSample): number[][] {
  const maxReachable = maxReachableWriters(sample.observed, sample.writers);
  const { curve, merge, weights, isPlainText } = sample;
  const totals = weights.hasPartialAggregates ? STRATIFIED.partialAggregateGrowth : 1;
  const scaledUp = estimates.filter(isScaledUp).map(({ rows, model }) => ({ rows, sampleRows: model.rows }));
  const missed = scenario.files === 1 ? missedWriterShare(scaledUp, maxReachable) : 0;
  const [, fewest, most] = sample.writerRatio;
  const otherWriters = (fewest / most) ** scenario.files;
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
    const ratio = scenario.writerRatio * gainFromMoreReducers(reachable, sample.writers, sample.reducerShare);
    const expected = (files * expectedWriters(reachable * ratio, rows)) / expectedWriters(reachable, sampleRows);
    const likeliest = Math.min(reachable * ratio, expected);
    const addedError = Math.abs(likeliest - files * ratio) * STRATIFIED.addedFilesError;
    const relativeError = isObserved ? STRATIFIED.observedFilesError : STRATIFIED.imputedFilesError;
    const error = isExact ? 0 : addedError + relativeError * (likeliest - 1);
    const withMissed = missed > 0 && isScaledUp(estimate) ? ratio * (files + missed * (maxReachable - files)) : 0;
    // Rounding errors are carried to the next partition, so that the total number of files is not biased.
    const wanted = Math.min(Math.ceil(rows), Math.max(1, withMissed, likeliest + scenario.files * error));
    const count = Math.abs(wanted - files) < 0.02 ? files : Math.max(1, Math.round(wanted + carried));
    carried += wanted - count;

    const density = isExact || isPlainText ? 1 : COMPRESSION.fullSizeFactor;
    const grown = (size: number): number => (isExact && totals === 1 ? size : size * scenario.bytes * density * totals);
    const sizes =
      isExact && count === files
        ? model.sizes.map(grown)
        : [
            ...fileShares(model.rows, count, isExact).map((share) => grown(sizeOf(rows * share))),
            ...empty.slice(Math.max(0, count - files)),
          ];
    const rewritten = (bytes: number): number => grown(sizeOf((rows * bytes) / total(sizes)));
    return (merge ? merge(sizes, rewritten, otherWriters) : sizes).map(Math.round);
  });
}

/** No worst case is built beyond this many files, since so many would break a rule anyway. */
const MOST_FILES = 100_000;

/** The worst that a small sample could hide: a tiny file from every writer in every expected partition, if known. */
function worstCaseFiles(sample: StratifiedSample): PartitionFiles[] | undefined {
  const { observed, weights, columns, writers, writerRatio, merge } = sample;
  const reaches = observed.flatMap(({ rows }) =>
    total(rows) >= STRATIFIED.enoughRows ? reachableWriters(rows.length, total(rows), writers) : [],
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
