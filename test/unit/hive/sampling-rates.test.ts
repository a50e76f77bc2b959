import { createHash } from "node:crypto";
import { expect, test } from "@jest/globals";
import {
  estimateDistinct,
  HASH_RANGE,
  rowsIn,
  rowsKept,
  stratifiedRates,
  uniformRate,
} from "../../../src/estimate/sampling-rates.js";

const strataOf = (counts) => counts.map((rows, id) => ({ id, values: [`k${id}`], rows, units: rows }));
const zipf = (keys, hottest) =>
  strataOf(Array.from({ length: keys }, (_, rank) => Math.ceil(hottest / (rank + 1) ** 3)));
const demand = (writers) => ({ writers, boost: 1 });

test("large strata are sampled down and small ones stay whole", () => {
  const rated = stratifiedRates(zipf(60, 50_000_000), demand(20), false);
  expect(rated[0].rate).toBeLessThan(0.01);
  expect(rated.at(-1).rate).toBe(1);
  expect(rowsKept(rated) / rowsIn(rated)).toBeLessThan(0.05);
});

test("every key keeps enough rows to reach every writer", () => {
  for (const { rows, rate } of stratifiedRates(zipf(60, 50_000_000), demand(500), false))
    expect(rows * rate).toBeGreaterThanOrEqual(Math.min(rows, 5 * 500));
});

test("of very many keys, the largest, the rarest and some between are sampled", () => {
  const strata = strataOf(Array.from({ length: 5000 }, (_, rank) => 100_000 - rank));
  const measured = stratifiedRates(strata, demand(50), true).filter(({ rate }) => rate > 0);
  expect(measured.length * 50).toBeLessThanOrEqual(2000);
  expect(measured.map(({ id }) => id)).toEqual(expect.arrayContaining([0, 1, 4999]));
  expect(stratifiedRates(strata, demand(50), false).every(({ rate }) => rate > 0)).toBe(true);
});

test("one rate for all keys takes a small source whole", () => {
  expect(uniformRate(strataOf([300, 20]), demand(4))).toBe(1);
  expect(uniformRate(strataOf([9_000_000, 20]), demand(4))).toBeLessThan(0.05);
});

test.each([1, 30, 1000, 50_000])("the sketch estimates %i distinct units", (count) => {
  const least = new Map();
  for (let unit = 0; unit < count; unit++) {
    const hash = createHash("md5").update(`${unit}`).digest().readUInt32BE() % HASH_RANGE;
    least.set(hash % 64, Math.min(hash, least.get(hash % 64) ?? hash));
  }
  expect(Math.abs(estimateDistinct([...least.values()]) / count - 1)).toBeLessThan(0.3);
});
