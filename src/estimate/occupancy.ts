import { total } from "../numbers.js";

/** The writers that get a row, on average, when rows fall at random on `reach` of them. */
export function expectedWriters(reachable: number, rows: number): number {
  return reachable <= 1 ? 1 : reachable * (1 - (1 - 1 / reachable) ** Math.max(1, rows));
}

/** How many writers a partition's rows can reach, if `rows` of them made `files`. At most `most`. */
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

/**
 * A key may be so rare in a writer that the sample misses it there. Files of a single row are the sign of that: each
 * e-fold of rows finds about as many more files as there are of those. This is that figure for all `thinned` partitions
 * together, as a share of the files that they lack to `reach`.
 */
export function missedWriterShare(thinned: { rows: number; sampleRows: number[] }[], reachable: number): number {
  const missed = thinned.map(
    ({ rows, sampleRows }) => sampleRows.filter((count) => count === 1).length * Math.log(rows / total(sampleRows)),
  );
  const lacking = total(thinned.map(({ sampleRows }) => Math.max(0, reachable - sampleRows.length)));
  return lacking > 0 ? Math.min(1, total(missed) / lacking) : 0;
}

/** Shares of `count` files, as uneven as the sample's were beyond what chance explains. */
export function fileShares(sampleRows: number[], count: number, isWhole: boolean): number[] {
  const mean = total(sampleRows) / sampleRows.length;
  const variance = sampleRows.reduce((sum, rows) => sum + (rows - mean) ** 2, 0) / Math.max(1, sampleRows.length - 1);
  const real = isWhole ? 1 : Math.sqrt(Math.max(0, 1 - mean / variance) || 0);
  const shares = Array.from({ length: count }, (_, index) => {
    const rows = sampleRows[Math.floor((index * sampleRows.length) / count)] ?? mean;
    return mean + real * (rows - mean);
  });
  const whole = total(shares);
  return shares.map((share) => share / whole);
}
