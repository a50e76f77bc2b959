// A partition gets one file from each writer that has a row for it. These estimators count such writers.
import { total } from "../numbers.js";

/** The occupancy formula: n rows that fall at random on w writers are expected to hit w * (1 - (1 - 1/w)^n) of them. */
export function expectedWriters(reachable: number, rows: number): number {
  return reachable <= 1 ? 1 : reachable * (1 - (1 - 1 / reachable) ** Math.max(1, rows));
}

/** Solves the occupancy formula for w by bisection, given that `rows` rows hit `files` writers. w is at most `most`. */
export function reachableWriters(files: number, rows: number, most: number): number {
  let [low, high] = [files, Math.max(files, most)];
  if (rows <= files || expectedWriters(high, rows) <= files) return high;
  while (high - low > 0.001) {
    const middle = (low + high) / 2;
    if (expectedWriters(middle, rows) < files) low = middle;
    else high = middle;
  }
  return low;
}

/** A partition that reaches this share of the reducers is taken to have more shuffle keys than any number of them. */
const SATURATED = 0.95;

/**
 * How many times as many writers a partition reaches if `reducers` are only `share` of all. The occupancy formula is
 * solved for the partition's shuffle keys, so that one with a single key keeps its single file.
 */
export function gainFromMoreReducers(reached: number, reducers: number, share = 1): number {
  if (share === 1 || reached >= SATURATED * reducers) return 1 / share;
  const keys = Math.log1p(-reached / reducers) / Math.log1p(-1 / reducers);
  return expectedWriters(reducers / share, keys) / reached;
}

/**
 * A heuristic for writers that hold so little of a key that the sample missed them. By the Good-Turing estimate, files
 * grow by f1, the number of one-row files, per unit of ln(rows). Holding f1 constant, a partition misses
 * f1 * ln(production rows / sample rows) files. Returns their sum, as a share of the reachable writers with no file.
 */
export function missedWriterShare(sampled: { rows: number; sampleRows: number[] }[], reachable: number): number {
  const missed = sampled.map(
    ({ rows, sampleRows }) => sampleRows.filter((count) => count === 1).length * Math.log(rows / total(sampleRows)),
  );
  const lacking = total(sampled.map(({ sampleRows }) => Math.max(0, reachable - sampleRows.length)));
  return lacking > 0 ? Math.min(1, total(missed) / lacking) : 0;
}

/**
 * Splits a partition's rows over `count` files, as unevenly as the sample's files. Chance alone gives row counts a
 * variance equal to their mean (Poisson), so a sample's deviations are shrunk by sqrt(1 - mean / variance).
 */
export function fileShares(sampleRows: number[], count: number, isWhole: boolean): number[] {
  const mean = total(sampleRows) / sampleRows.length;
  const variance = sampleRows.reduce((sum, rows) => sum + (rows - mean) ** 2, 0) / Math.max(1, sampleRows.length - 1);
  const shrinkage = isWhole ? 1 : Math.sqrt(Math.max(0, 1 - mean / variance) || 0);
  const shares = Array.from({ length: count }, (_, index) => {
    const rows = sampleRows[Math.floor((index * sampleRows.length) / count)] ?? mean;
    return mean + shrinkage * (rows - mean);
  });
  const whole = total(shares);
  return shares.map((share) => share / whole);
}
