import { type Curve, sizerFor } from "../../../estimate/curve.js";
import { accessOf, shareMissed, sharesOf, writersHit } from "../../../estimate/occupancy.js";
import type { MeasuredOutput } from "../../../model/measurement.js";
import type { Column } from "../../../model/table.js";
import type { PartitionWrite } from "../../../model/writes.js";
import { total } from "../../../numbers.js";
import { specOf } from "../../../sql/partitions.js";
import { ceilingOf } from "./ceiling.js";
import { type Doubt, type Estimate, estimateRows, type Observed } from "./estimate.js";
import { type Merge, merged } from "./merge.js";
import type { Weights } from "./weights.js";

export type Evidence = {
  columns: Column[];
  observed: Observed[];
  weights: Weights;
  curve: Curve;
  /** The tasks that could write a partition in the trial. */
  writers: number;
  /** Production's writers for each of the trial's: the likeliest figure, the least and the most. */
  writerRatio: [central: number, low: number, high: number];
  merge?: Merge;
  isPlainText: boolean;
};

export type Projection = {
  partitions: (PartitionWrite & { rows: number; sampleRows: number })[];
  doubt?: Doubt;
  thin?: MeasuredOutput["thin"];
};

/** The middle of the range, or one of its corners. */
type FixSubject = { writerRatio: number; files: -1 | 0 | 1; bytes: number };

/** What calibration cannot see: a sample's ids and times lie further apart, and its dictionaries are less full. */
const DENSER_IN_FULL = 0.93;
const MODEL_ERROR = 0.17;
/** Counts and sums over a few rows of each group have fewer digits than production's. */
const LONGER_TOTALS = 1.25;

/** The files that production would write, from those that the sample did. */
export function project(evidence: Evidence): Projection {
  const { observed, weights, columns, writerRatio } = evidence;
  const { estimates, doubt, isThin } = estimateRows(observed, weights);
  const error = weights.hasShortTotals ? LONGER_TOTALS : 1 + Math.hypot(MODEL_ERROR, 2 * samplingError(estimates));
  const cases: FixSubject[] = [
    { writerRatio: writerRatio[0], files: 0, bytes: 1 },
    ...[1 / error, error].flatMap((bytes): FixSubject[] => [
      { writerRatio: writerRatio[1], files: -1, bytes },
      { writerRatio: writerRatio[2], files: 1, bytes },
    ]),
  ];
  const mostReach = typicalReach(observed, evidence.writers);
  const [central = [], ...extremes] = cases.map((inCase) => sizesIn(inCase, estimates, mostReach, evidence));
  const partitions = estimates.map(({ values, rows, model, isOwn }, index) => ({
    values,
    spec: specOf(columns, values),
    sizes: central[index] ?? [],
    extremes: extremes.map((sizes) => sizes[index] ?? []),
    paths: isOwn ? model.paths : [],
    rows,
    sampleRows: isOwn ? total(model.rows) : 0,
    ...(!isOwn && { estimated: true as const }),
  }));
  const thin = isThin ? { ceiling: doubt === "keys" ? undefined : ceilingOf(evidence) } : undefined;
  return { partitions, doubt, thin };
}

/** The standard error of the total, as a share of it. */
function samplingError(estimates: Estimate[]): number {
  const variances = estimates.map(
    ({ rows, model, weight }) =>
      (rows ** 2 * (1 - weight.kept / weight.rows)) / Math.max(1, Math.min(weight.units, total(model.rows))),
  );
  return Math.sqrt(Math.max(0, total(variances))) / total(estimates.map(({ rows }) => rows)) || 0;
}

/** No partition is taken to reach more writers than the well-filled ones did. */
function typicalReach(observed: Observed[], writers: number): number {
  const filled = observed.filter(({ rows }) => rows.length > 0 && total(rows) >= 3 * rows.length);
  return filled.length > 0
    ? filled.reduce((most, { rows }) => Math.max(most, accessOf(rows.length, total(rows), writers)), 1)
    : writers;
}

const isThinned = ({ rows, model, isOwn }: Estimate): boolean =>
  isOwn && model.rows.length > 0 && rows > total(model.rows);

function sizesIn(inCase: FixSubject, estimates: Estimate[], mostReach: number, evidence: Evidence): number[][] {
  const { curve, merge, weights, isPlainText } = evidence;
  const totals = weights.hasShortTotals ? LONGER_TOTALS : 1;
  const thinned = estimates.filter(isThinned).map(({ rows, model }) => ({ rows, sampleRows: model.rows }));
  const missed = inCase.files === 1 ? shareMissed(thinned, mostReach) : 0;
  let carried = 0;
  return estimates.map((estimate) => {
    const { rows, model, isOwn, onlyAtMost } = estimate;
    if (onlyAtMost && inCase.files < 1) return [];
    const [files, sampleRows] = [model.rows.length, total(model.rows)];
    const empty = model.sizes.toSorted((a, b) => a - b).slice(0, model.sizes.length - files);
    if (files === 0) return empty;
    const sizeOf = sizerFor(curve, model.rows, total(model.sizes) - total(empty));
    const isExact = isOwn && rows === sampleRows;

    const access = accessOf(files, sampleRows, mostReach);
    const ratio = inCase.writerRatio;
    const likeliest = Math.min(
      access * ratio,
      (files * writersHit(access * ratio, rows)) / writersHit(access, sampleRows),
    );
    const guessed = isExact ? 0 : Math.abs(likeliest - files * ratio) * 0.5 + (isOwn ? 0.02 : 0.05) * (likeliest - 1);
    const ifUneven = missed > 0 && isThinned(estimate) ? ratio * (files + missed * (mostReach - files)) : 0;
    // Rounding errors are carried to the next partition, so that the total stays true.
    const wanted = Math.min(Math.ceil(rows), Math.max(1, ifUneven, likeliest + inCase.files * guessed));
    const count = Math.abs(wanted - files) < 0.02 ? files : Math.max(1, Math.round(wanted + carried));
    carried += wanted - count;

    const density = isExact || isPlainText ? 1 : DENSER_IN_FULL;
    const grown = (size: number): number => (isExact && totals === 1 ? size : size * inCase.bytes * density * totals);
    const sizes =
      isExact && count === files
        ? model.sizes.map(grown)
        : [
            ...sharesOf(model.rows, count, isExact).map((share) => grown(sizeOf(rows * share))),
            ...empty.slice(Math.max(0, count - files)),
          ];
    const final = merge ? merged(sizes, merge, (bytes) => grown(sizeOf((rows * bytes) / total(sizes)))) : sizes;
    return final.map(Math.round);
  });
}
