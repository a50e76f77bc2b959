// Which partitions production would write, and how many rows each would get.
import { total } from "../numbers.js";

/** Of the source rows behind an output partition: how many there are, and how many rows and units the sample kept. */
export type Weight = { rows: number; kept: number; units: number };

export type Weights = {
  /** Undefined for a partition that the survey rules out. */
  of(values: string[]): Weight | undefined;
  overall: Weight;
  /** Every partition that the survey expects, if it knows all their keys. An undefined value is a constant's. */
  expected?: { values: (string | undefined)[]; weight: Weight }[];
  /** The most rows that the output can have. */
  limit: number;
  /** The sample has every group, but only some rows of each. */
  hasPartialAggregates: boolean;
};

/** One partition as the trial wrote it. `rows` are those of the files that have any. */
export type ObservedPartition = { values: string[]; paths: string[]; sizes: number[]; rows: number[] };

/** A partition of production, and the sample partition that it is modelled on: its own, or a neighbour's. */
export type PartitionEstimate = {
  values: string[];
  rows: number;
  model: ObservedPartition;
  weight: Weight;
  isObserved: boolean;
  /** It may not exist, so it counts only for the top of the range. */
  isUpperBoundOnly?: boolean;
};

/** Why a thicker or a plainer sample would be better. */
export type SampleDoubt = "thin" | "keys" | "unseen";

const ENOUGH_ROWS = 20;

const isReliable = ({ rows, kept }: Weight): boolean => kept >= Math.min(rows, ENOUGH_ROWS);

export function estimateRows(
  observed: ObservedPartition[],
  weights: Weights,
): { estimates: PartitionEstimate[]; doubt?: SampleDoubt; isThin: boolean } {
  const seen = observed.map((model) => {
    const weight = weights.of(model.values) ?? weights.overall;
    const scale = weight.kept > 0 ? weight.rows / weight.kept : 1;
    return { values: model.values, rows: total(model.rows) * scale, model, weight, isObserved: true };
  });
  const estimates = withinLimit([...withImputedKeys(seen, weights), ...unseenPartitions(seen, weights)], weights.limit);
  const thinness = thinnessOf(seen, weights);
  const hasOtherKeys = seen.filter(({ values }) => !weights.of(values)).length > 0.1 * seen.length;
  return { estimates, doubt: hasOtherKeys ? "keys" : thinness, isThin: thinness !== undefined };
}

/** A key that was left out, or that had few rows in the sample, is modelled on the measured key nearest in size. */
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
    if (own || rows >= 0.5)
      byValues.set(JSON.stringify(values), {
        values,
        rows: Math.max(1, rows),
        model: donor.seen.model,
        weight: donor.weight,
        isObserved: false,
      });
  }
  return [...byValues.values()];
}

const rarePartitions = (seen: PartitionEstimate[]): PartitionEstimate[] =>
  seen.filter(({ model, rows }) => rows > 1 && total(model.rows) <= 2);

/** Where the keys are unknown, partitions that showed a row or two hint at others that showed none. */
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
  if (!expected && rarePartitions(seen).length > Math.max(20, seen.length / 4)) return "unseen";
  const scaledUp = seen.filter(({ weight }) => weight.kept < weight.rows && isReliable(weight));
  const sparse = expected ? scaledUp.filter(({ model }) => total(model.rows) < ENOUGH_ROWS) : [];
  const isEmpty =
    total(scaledUp.map(({ model }) => total(model.rows))) < 10 * ENOUGH_ROWS && overall.kept < overall.rows;
  return isEmpty || sparse.length > scaledUp.length / 4 ? "thin" : undefined;
}
