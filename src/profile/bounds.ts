// Widens a projection from made-up rows by all that the profile does not show, so that its range holds the truth.
import { MADE_UP } from "../estimate/constants.js";
import type { MeasuredOutput, PartitionFiles, Unknown } from "../model/measurement.js";
import { total } from "../numbers.js";
import { MARK } from "./values.js";

/** An unknown size is taken to make the rows at most this many times as large. */
const MOST_GROWTH = 20;

type Change = (partitions: PartitionFiles[]) => PartitionFiles[];

export const dropsRows = ({ effect }: Unknown): boolean => effect === "rows" || effect === "writers";

/** Every output gets the same extremes in the same order, so that a head's can be compared with its base's in pairs. */
export function withBounds({ thin, ...output }: MeasuredOutput, unknowns: Unknown[]): MeasuredOutput {
  const amounts = (...effects: Unknown["effect"][]): number[] =>
    unknowns.flatMap((one) => (effects.includes(one.effect) && "amount" in one ? one.amount : []));
  const kept = Math.max(0, 1 - total(amounts("bytes")));
  const [fewestKeys, fewestValues] = [Math.min(...amounts("partitions")), Math.min(...amounts("shuffle"))];
  const isScattered = amounts("writers").length > 0 || !!thin;
  const mostKeys = Math.max(0, ...amounts("rows", "writers", "skew"));

  const smaller = scaledBy(kept / MADE_UP.bytesError, output.writing?.mergeTrigger?.bytes);
  const larger = scaledBy(Math.min(MOST_GROWTH, 1 / kept) * MADE_UP.bytesError);
  const { partitions, extremes = [] } = output;
  const worst = isScattered || mostKeys > 0 ? withFewRows(output, isScattered, mostKeys) : [partitions, partitions];
  const best = withFewerFiles(onlyLargest(partitions, fewestKeys), fewestValues);
  return { ...output, extremes: [...extremes.map(smaller), ...extremes.map(larger), ...worst, best] };
}

/** Files that would come to average under `mergedUnder` bytes would be merged, so the worst is that they just do not. */
const scaledBy =
  (factor: number, mergedUnder = 0): Change =>
  (partitions) =>
    partitions.map((one) => {
      const least = (mergedUnder * one.sizes.length) / total(one.sizes);
      const own = least <= 1 ? Math.max(factor, least) : factor;
      return { ...one, sizes: one.sizes.map((size) => Math.ceil(size * own)) };
    });

const evenly = (count: number, bytes: number): number[] => Array<number>(count).fill(Math.ceil(bytes / count));

/** The two worst that a filter can do: leave next to nothing in every file, or just so much that no merge is made. */
function withFewRows(output: MeasuredOutput, isScattered: boolean, mostKeys: number): PartitionFiles[][] {
  const { partitions, writers = 1, buckets, writing } = output;
  const most = [partitions, ...(output.extremes ?? [])]
    .flat()
    .reduce((count, { sizes }) => Math.max(count, sizes.length), 1);
  const trigger = writing?.mergeTrigger?.bytes;
  const files = isScattered || trigger ? Math.max(most, buckets ?? writers) : most;
  const [{ spec } = { spec: "" }] = partitions;
  const unseen = Array.from({ length: spec ? Math.max(0, mostKeys - partitions.length) : 0 }, (_, at) => ({
    spec: `${spec}${MARK}${at}`,
    sizes: [1],
  }));
  const all = [...partitions, ...unseen];
  const tiny = all.map((one) => ({ ...one, sizes: evenly(trigger ? 1 : files, 1) }));
  const unmerged = all.map((one) => {
    const count = Math.max(1, Math.min(files, Math.floor(total(one.sizes) / (trigger ?? 1))));
    return { ...one, sizes: Array<number>(count).fill(trigger ?? 1) };
  });
  return [tiny, unmerged];
}

/** The rows, in only `count` of their partitions. */
function onlyLargest(partitions: PartitionFiles[], count: number): PartitionFiles[] {
  const bytesIn = (some: PartitionFiles[]): number => total(some.flatMap(({ sizes }) => sizes));
  const largest = partitions.toSorted((a, b) => total(b.sizes) - total(a.sizes)).slice(0, count);
  return scaledBy(bytesIn(partitions) / bytesIn(largest) || 1)(largest);
}

/** The files, if each of `values` values of the shuffle's key occurs in just one partition. */
function withFewerFiles(partitions: PartitionFiles[], values: number): PartitionFiles[] {
  const all = total(partitions.flatMap(({ sizes }) => sizes));
  return partitions.map((one) => {
    const count = Math.ceil((values * total(one.sizes)) / all);
    return count < one.sizes.length ? { ...one, sizes: evenly(Math.max(1, count), total(one.sizes)) } : one;
  });
}
