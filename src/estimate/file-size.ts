/** Measured file sizes by the number of rows in the file, in ascending order of rows. */
export type SizeCurve = { rows: number; bytes: number }[];

/** Interpolates linearly between the curve's points, and extrapolates from the nearest two beyond either end. */
function bytesAt(curve: SizeCurve, rows: number): number {
  const after = curve.findIndex((point) => point.rows >= rows);
  const end = after < 0 ? curve.length - 1 : Math.max(1, after);
  const [from = { rows: 0, bytes: 0 }, to = from] =
    curve.length > 1 ? [curve[end - 1], curve[end]] : [undefined, curve[0]];
  const slope = to.rows > from.rows ? Math.max(0, to.bytes - from.bytes) / (to.rows - from.rows) : 0;
  return Math.max(0, from.bytes + slope * (rows - from.rows));
}

/**
 * Gives the size of one partition's file by its rows: the mean sample file, moved along the curve times `width`.
 * `width` is how large this partition's rows are against the curve's: observed bytes over the curve's bytes for the
 * same files. Headers count on both sides of that ratio, which pulls it towards 1 when the files are mostly header.
 */
export function fileSizeModel(curve: SizeCurve, sampleRows: number[], sampleBytes: number): (rows: number) => number {
  const files = Math.max(1, sampleRows.length);
  const header = bytesAt(curve, 0);
  const payload = sampleRows.reduce((sum, rows) => sum + bytesAt(curve, rows) - header, 0);
  const headers = files * header;
  const observed = Math.max(0, sampleBytes - headers) + headers;
  const width = payload + headers > 0 ? Math.max(0.05, observed / (payload + headers)) : 1;
  return (rows) => Math.max(1, sampleBytes / files + width * (bytesAt(curve, rows) - header - payload / files));
}
