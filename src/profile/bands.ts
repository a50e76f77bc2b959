// Arithmetic on bands, which say how many values occur how often. Every list here has the commonest values first.
import { grouped, total } from "../numbers.js";
import type { Band } from "./format.js";

export const rowsOf = (bands: Band[]): number => total(bands.map(([, rows]) => rows));
export const valuesOf = (bands: Band[]): number => total(bands.map(([values]) => values));
export const rowsOfEach = ([values, rows]: Band): number => rows / values;
export const isNull = (band: Band): boolean => band[3] === null;
export const nullShare = (bands: Band[]): number => rowsOf(bands.filter(isNull)) / rowsOf(bands) || 0;
export const commonestFirst = (bands: Band[]): Band[] =>
  bands.toSorted((a, b) => rowsOfEach(b) - rowsOfEach(a) || String(a[3]).localeCompare(String(b[3])));

/** Merges the closest neighbours until `most` bands are left. Named values stay apart, and so do the two rarest bands. */
export function coarsened(bands: Band[], most: number): Band[] {
  const unnamed = bands.filter((band) => band[3] === undefined);
  while (unnamed.length > Math.max(3, most)) {
    const gaps = unnamed.slice(1, -2).map((band, at) => rowsOfEach(unnamed[at] as Band) / rowsOfEach(band));
    const at = gaps.indexOf(Math.min(...gaps));
    const [a, b] = unnamed.slice(at, at + 2) as [Band, Band];
    unnamed.splice(at, 2, [a[0] + b[0], a[1] + b[1], (a[0] * a[2] + b[0] * b[2]) / (a[0] + b[0])]);
  }
  return commonestFirst([...unnamed, ...bands.filter((band) => band[3] !== undefined)]);
}

/**
 * The bands of `times` as many rows of the same kind. With fewer rows, rare values drop out. With more, new ones appear
 * as Chao's estimate has it: f1 values seen once and f2 seen twice stand for f1^2 / 2f2 that were not seen.
 */
export function resized(bands: Band[], times: number): Band[] {
  const seen = (count: number): number => valuesOf(bands.filter((band) => Math.round(rowsOfEach(band)) === count));
  const unseen = seen(1) ** 2 / (2 * (seen(2) + 1));
  const added = times > 1 && unseen > 0 ? -unseen * Math.expm1((-seen(1) * (times - 1)) / unseen) : 0;
  return bands.map((band): Band => {
    const [values, rows, files, name] = band;
    const isSingle = name === undefined && Math.round(rowsOfEach(band)) === 1;
    const left = times < 1 ? values * (1 - (1 - times) ** rowsOfEach(band)) : values;
    return [left + (isSingle ? (added * values) / seen(1) : 0), rows * times, files, name];
  });
}

/** The bands of some columns' combinations in `rows` rows, if the columns are independent. They lie in all `files`. */
export function combined(columns: Band[][], rows: number, files: number): Band[] {
  const [finest = [], ...others] = columns.toSorted((a, b) => valuesOf(b) - valuesOf(a));
  let cells = resized(finest, rows / rowsOf(finest));
  for (const bands of others) {
    const all = rowsOf(bands);
    const products = cells.flatMap((cell) =>
      bands.map((band): Band => {
        const share = Math.min(1, rowsOfEach(band) / all);
        const met = -Math.expm1(rowsOfEach(cell) * Math.log1p(-share));
        return [cell[0] * band[0] * met, cell[1] * band[0] * share, files];
      }),
    );
    cells = grouped(products, (cell) => String(Math.round(2 * Math.log2(rowsOfEach(cell))))).map((alike) => [
      valuesOf(alike),
      rowsOf(alike),
      files,
    ]);
  }
  return commonestFirst(cells.map(([values, all]) => [values, all, files]));
}
