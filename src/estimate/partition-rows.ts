// Which partitions production would write, and how many rows each would get.
import { total } from "../numbers.js";
import { STRATIFIED } from "./constants.js";

/** The source rows that feed an output partition: all `rows`, and the rows (`kept`) and `units` in the sample. */
export type Weight = { rows: number; kept: number; units: number };

export type Weights = {
  /** The weight of the partition with these key values. Undefined if no stratum of the source has them. */
  of(values: string[]): Weight | undefined;
  overall: Weight;
  /** Every partition that the strata lead to, if all keys were traced. An undefined value is a constant expression. */
  expected?: { values: (string | undefined)[]; weight: Weight }[];
  /** The most rows that a LIMIT lets the output have. */
  limit: number;
  /** Whether the sample kept only some rows of every group, so that its counts and sums are below production's. */
  hasPartialAggregates: boolean;
};

/** One partition as the trial wrote it. `sizes` has an entry for every file, and `rows` for every non-empty file. */
export type ObservedPartition = { values: string[]; paths: string[]; sizes: number[]; rows: number[] };

/** A partition in production. Its files are modelled on `model`: itself in the trial if `isObserved`, or another. */
export type PartitionEstimate = {
  values: string[];
  rows: number;
  model: ObservedPartition;
  weight: Weight;
  isObserved: boolean;
  /** The partition is only a guess, so it counts only towards the top of the range. */
  isUpperBoundOnly?: boolean;
};

/** What is wrong with a sample: too few rows, partitions that match no stratum, or many partitions likely missed. */
export type SampleDoubt = "thin" | "keys" | "unseen";

const isReliable = ({ rows, kept }: Weight): boolean => kept >= Math.min(rows, STRATIFIED.enoughRows);

type RowEstimates = { estimates: PartitionEstimate[]; doubt?: SampleDoubt; isThin: boolean };

/** Horvitz-Thompson weighting: a partition's rows in the trial are divided by the sampling rate of its stratum. */
export function estimateRows(observed: ObservedPartition[], weights: Weights): RowEstimates {
  const seen = observed.map((model) => {
    const weight = weights.of(model.values) ?? weights.overall;
    const scale = weight.kept > 0 ? weight.rows / weight.kept : 1;
    return { values: model.values, rows: total(model.rows) * scale, model, weight, isObserved: true };
  });
  const estimates = withinLimit([...withImputedKeys(seen, weights), ...unseenPartitions(seen, weights)], weights.limit);
  const thinness = thinnessOf(seen, weights);
  const hasOtherKeys =
    seen.filter(({ values }) => !weights.of(values)).length > STRATIFIED.maxUnexpectedShare * seen.length;
  return { estimates, doubt: hasOtherKeys ? "keys" : thinness, isThin: thinness !== undefined };
}

/**
 * Nearest-neighbour ratio imputation, for a key that the sample left out or kept too few rows of. The donor is the
 * well-sampled key nearest in size, and rows = donor's output rows * key's source rows / donor's source rows.
 */
function withImputedKeys(seen: PartitionEstimate[], weights: Weights): PartitionEstimate[] {
  const [first] = seen;
  if (!weights.expected || !first) return seen;
  const byValues = new Map(seen.map((estimate) => [JSON.stringify(estimate.values), estimate]));
  const expected = weights.expected
    .map(({ values, weight }) => ({ weight, values: values.map((value, index) => value ?? first.values[index] ?? "") }))
    .map((partition) => ({ ...partition, seen: byValues.get(JSON.stringify(partition.values)) }))
    .sort((a, b) => b.weight.rows - a.weight.rows);
  const donors = expected.filter(({ weight }) => isReliable(weight));
  let nearest = 0;
  for (const { values, weight, seen: own } of expected) {
    const distance = (index: number): number =>
      Math.abs(Math.log((donors[index]?.weight.rows ?? Infinity) / weight.rows));
    while (nearest + 1 < donors.length && distance(nearest + 1) <= distance(nearest)) nearest++;
    const donor = donors[nearest];
    if (isReliable(weight) || !donor?.seen) continue;
    const rows = (donor.seen.rows * weight.rows) / donor.weight.rows;
    const imputed = { values, rows: Math.max(1, rows), model: donor.seen.model, weight: donor.weight };
    if (own || rows >= 0.5) byValues.set(JSON.stringify(values), { ...imputed, isObserved: false });
  }
  return [...byValues.values()];
}

const rarePartitions = (seen: PartitionEstimate[]): PartitionEstimate[] =>
  seen.filter(({ model, rows }) => rows > 1 && total(model.rows) <= 2);

/**
 * A heuristic for keys that could not be traced. If some partitions got only a row or two, rarer ones were probably
 * missed, so each adds three to the top of the range, with a half, a quarter and an eighth of its rows.
 */
function unseenPartitions(seen: PartitionEstimate[], { expected }: Weights): PartitionEstimate[] {
  return (expected ? [] : rarePartitions(seen)).flatMap((like, index) =>
    [2, 4, 8].map((rarer) => ({
      ...like,
      values: like.values.map((value) => `${value} (unseen ${index}.${rarer})`),
      rows: Math.max(1, like.rows / rarer),
      isObserved: false,
      isUpperBoundOnly: true,
    })),
  );
}

function withinLimit(estimates: PartitionEstimate[], limit: number): PartitionEstimate[] {
  const share = Math.min(1, limit / total(estimates.map(({ rows }) => rows)));
  return estimates.map((estimate) => ({
    ...estimate,
    rows: Math.max(estimate.rows * share, estimate.isObserved ? total(estimate.model.rows) : 1),
  }));
}

function thinnessOf(seen: PartitionEstimate[], { overall, expected }: Weights): SampleDoubt | undefined {
  const { enoughRows, enoughRowsInAll, maxSparseShare } = STRATIFIED;
  if (!expected && rarePartitions(seen).length > Math.max(20, seen.length * maxSparseShare)) return "unseen";
  const sampledDown = seen.filter(({ weight }) => weight.kept < weight.rows && isReliable(weight));
  const sampleRows = sampledDown.map(({ model }) => total(model.rows));
  const sparse = expected ? sampleRows.filter((rows) => rows < enoughRows) : [];
  const isEmpty = total(sampleRows) < enoughRowsInAll && overall.kept < overall.rows;
  return isEmpty || sparse.length > sampleRows.length * maxSparseShare ? "thin" : undefined;
}
