import type { Weight, Weights } from "../../../estimate/partition-rows.js";
import { type SampleDesign, stratumKeys } from "../miniature/design.js";
import type { Miniature } from "../miniature/store.js";
import { sourcesOf } from "../plan/expression.js";
import { wholeGroupings } from "../plan/flow.js";
import type { OutputFlow } from "../plan/lineage.js";

export type SampledFlow = { flow: OutputFlow; design?: SampleDesign; miniature?: Miniature };

/** For each partition column: its index among the stratum's values, its constant value, or undefined if untraced. */
type Pattern = (number | string | undefined)[];

const NONE: Weight = { rows: 0, kept: 0, units: 0 };
const add = (a: Weight, b: Weight): Weight => ({
  rows: a.rows + b.rows,
  kept: a.kept + b.kept,
  units: a.units + b.units,
});

/** Gives each partition of an output its sampling weight, from the strata of the miniatures that feed it. */
export function weightsOf(sampled: SampledFlow[]): Weights {
  const shares = sampled.map(strataWeights);
  const of = (values: (string | undefined)[]): Weight | undefined => {
    const found = shares.flatMap(({ pattern, byKey }) => {
      if (pattern.some((part, index) => typeof part === "string" && part !== values[index])) return [];
      return byKey.get(JSON.stringify(values.filter((_, index) => typeof pattern[index] === "number"))) ?? [];
    });
    return found.length > 0 ? found.reduce(add) : undefined;
  };
  const candidates = shares.flatMap(({ pattern, byKey }) =>
    [...byKey.keys()].map((key) => {
      const values: string[] = JSON.parse(key);
      return pattern.map((part) => (typeof part === "number" ? values.shift() : part));
    }),
  );
  const distinct = new Map(candidates.map((values) => [JSON.stringify(values), values]));
  const expected = [...distinct.values()].map((values) => ({ values, weight: of(values) ?? NONE }));
  return {
    of,
    overall: shares.flatMap(({ byKey }) => [...byKey.values()]).reduce(add, NONE),
    expected: shares.every(({ isComplete }) => isComplete) ? expected : undefined,
    limit: sampled.reduce((sum, { flow }) => sum + (flow.limit ?? Infinity), 0),
    hasPartialAggregates: sampled.some(({ miniature }) => miniature?.byGroup),
  };
}

function strataWeights({ flow, design, miniature }: SampledFlow) {
  const keys = design && miniature && !("leader" in design) ? stratumKeys(design, miniature) : undefined;
  const pattern: Pattern = flow.partitionKeys.map((key) => {
    const position = keys?.findIndex(({ id }) => id === key?.id) ?? -1;
    return position >= 0 ? position : key?.literal;
  });
  const isComplete = flow.partitionKeys.every(
    (key, index) => pattern[index] !== undefined || (key && sourcesOf(key).length === 0),
  );
  const byKey = new Map<string, Weight>();
  if (!keys || !miniature) {
    const rows = Math.max(1, flow.source.estimate.rows, miniature?.rows ?? 0);
    const kept = miniature?.rows ?? rows;
    return { pattern, byKey: byKey.set("[]", { rows, kept, units: kept }), isComplete };
  }
  // A sample by group has rows of every group, so the aggregation's output is complete and needs no scaling.
  const isWhole = miniature.byGroup && wholeGroupings(flow).length > 0;
  for (const { values, rows, units, rate } of miniature.strata) {
    const key = JSON.stringify(pattern.flatMap((part) => (typeof part === "number" ? values[part] : [])));
    const weight = { rows, kept: isWhole ? rows : rows * rate, units: units * rate };
    byKey.set(key, add(byKey.get(key) ?? NONE, weight));
  }
  return { pattern, byKey, isComplete };
}
