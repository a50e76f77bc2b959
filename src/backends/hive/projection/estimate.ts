// Which partitions production would write, and how many rows each would get.
import { total } from "../../../numbers.js";
import type { Weight, Weights } from "./weights.js";

/** One partition as the trial wrote it. `rows` are those of the files that have any. */
export type Observed = { values: string[]; paths: string[]; sizes: number[]; rows: number[] };

/** A partition of production, and the sample partition that it is modelled on: its own, or a neighbour's. */
export type Estimate = {
  values: string[];
  rows: number;
  model: Observed;
  weight: Weight;
  isOwn: boolean;
  /** It may not exist, so it counts only for the top of the range. */
  onlyAtMost?: boolean;
};

/** Why a thicker or a plainer sample would be better. */
export type Doubt = "thin" | "keys" | "unseen";

const ENOUGH_ROWS = 20;

const isReliable = ({ rows, kept }: Weight): boolean => kept >= Math.min(rows, ENOUGH_ROWS);

export function estimateRows(
  observed: Observed[],
  weights: Weights,
): { estimates: Estimate[]; doubt?: Doubt; isThin: boolean } {
  const seen = observed.map((model) => {
    const weight = weights.of(model.values) ?? weights.overall;
    const scale = weight.kept > 0 ? weight.rows / weight.kept : 1;
    return { values: model.values, rows: total(model.rows) * scale, model, weight, isOwn: true };
  });
  const estimates = withinLimit([...completed(seen, weights), ...unseen(seen, weights)], weights.limit);
  const thinness = thinnessOf(seen, weights);
  const hasOtherKeys = seen.filter(({ values }) => !weights.of(values)).length > 0.1 * seen.length;
  return { estimates, doubt: hasOtherKeys ? "keys" : thinness, isThin: thinness !== undefined };
}

/** A key that was left out, or that had few rows in the sample, is modelled on the measured key nearest in size. */
function completed(seen: Estimate[], weights: Weights): Estimate[] {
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
        isOwn: false,
      });
  }
  return [...byValues.values()];
}

const singletons = (seen: Estimate[]): Estimate[] =>
  seen.filter(({ model, rows }) => rows > 1 && total(model.rows) <= 2);

/** Where the keys are unknown, partitions that showed a row or two hint at others that showed none. */
function unseen(seen: Estimate[], { expected }: Weights): Estimate[] {
  return (expected ? [] : singletons(seen)).flatMap((like, index) =>
    [2, 4, 8].map((rarer) => ({
      ...like,
      values: like.values.map((value) => `${value} (unseen ${index}.${rarer})`),
      rows: Math.max(1, like.rows / rarer),
      isOwn: false,
      onlyAtMost: true,
    })),
  );
}

function withinLimit(estimates: Estimate[], limit: number): Estimate[] {
  const share = Math.min(1, limit / total(estimates.map(({ rows }) => rows)));
  return estimates.map((estimate) => ({
    ...estimate,
    rows: Math.max(estimate.rows * share, estimate.isOwn ? total(estimate.model.rows) : 1),
  }));
}

function thinnessOf(seen: Estimate[], { overall, expected }: Weights): Doubt | undefined {
  if (!expected && singletons(seen).length > Math.max(20, seen.length / 4)) return "unseen";
  const thinned = seen.filter(({ weight }) => weight.kept < weight.rows && isReliable(weight));
  const starved = expected ? thinned.filter(({ model }) => total(model.rows) < ENOUGH_ROWS) : [];
  const isEmpty =
    total(thinned.map(({ model }) => total(model.rows))) < 10 * ENOUGH_ROWS && overall.kept < overall.rows;
  return isEmpty || starved.length > thinned.length / 4 ? "thin" : undefined;
}
