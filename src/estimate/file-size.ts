/** The size of a file by its rows, as measured at a few points. The fewest rows come first. */
export type SizeCurve = { rows: number; bytes: number }[];

/** Straight between the points, and on from the nearest two beyond them. */
function bytesAt(curve: SizeCurve, rows: number): number {
  const after = curve.findIndex((point) => point.rows >= rows);
  const end = after < 0 ? curve.length - 1 : Math.max(1, after);
  const [from = { rows: 0, bytes: 0 }, to = from] =
    curve.length > 1 ? [curve[end - 1], curve[end]] : [undefined, curve[0]];
  const slope = to.rows > from.rows ? Math.max(0, to.bytes - from.bytes) / (to.rows - from.rows) : 0;
  return Math.max(0, from.bytes + slope * (rows - from.rows));
}

/**
 * The size of a partition's files by their rows. The curve gives the shape, and the partition's own sample files say
 * how wide its rows are, as far as their headers do not drown that.
 */
export function fileSizeModel(curve: SizeCurve, sampleRows: number[], sampleBytes: number): (rows: number) => number {
  const files = Math.max(1, sampleRows.length);
  const header = bytesAt(curve, 0);
  const payload = sampleRows.reduce((sum, rows) => sum + bytesAt(curve, rows) - header, 0);
  const doubt = files * header;
  const width =
    payload + doubt > 0 ? Math.max(0.05, (Math.max(0, sampleBytes - files * header) + doubt) / (payload + doubt)) : 1;
  return (rows) => Math.max(1, sampleBytes / files + width * (bytesAt(curve, rows) - header - payload / files));
}
