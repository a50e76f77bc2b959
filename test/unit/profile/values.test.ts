import { createHash } from "node:crypto";
import { describe, expect, test } from "@jest/globals";
import { gainFromMoreReducers } from "../../../src/estimate/occupancy.js";
import { coarsened, combined, resized, rowsOf, valuesOf } from "../../../src/profile/bands.js";
import { chanceFrom } from "../../../src/profile/chance.js";
import { lookalike } from "../../../src/profile/lookalikes.js";
import { shapeOf } from "../../../src/profile/shape.js";
import { MadeUpColumn } from "../../../src/profile/values.js";

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const md5 = (index) => createHash("md5").update(String(index)).digest("hex");
const scattered = (index, range) => Number.parseInt(md5(index).slice(0, 10), 16) % range;
const columnLike = (type, values) =>
  new MadeUpColumn(type, shapeOf(type, values), [[new Set(values).size, values.length, 1]], 1);

describe("made-up values", () => {
  test.each([
    ["string", (at) => md5(at)],
    ["string", (at) => `https://shop.example.com/catalogue/item/${scattered(at, 99_999)}`],
    ["string", (at) => `2026-03-01 10:${10 + scattered(at, 50)}:${10 + scattered(-at, 50)}`],
    ["bigint", (at) => String(scattered(at, 1e9))],
    ["decimal(8,2)", (at) => (scattered(at, 90_000) / 100).toFixed(2)],
    ["array<string>", (at) => JSON.stringify(many(3, (item) => md5(at * 3 + item)))],
  ])("of %s have the shape of the real ones (%#)", (type, make) => {
    const real = many(3000, make);
    const [column, chance] = [columnLike(type, real), chanceFrom(1)];
    const madeUp = many(3000, () => column.draw(chance)).map((value) =>
      typeof value === "string" ? value : JSON.stringify(value),
    );
    const shape = shapeOf(type, madeUp);
    expect(shape.form).toBe(column.shape.form);
    expect(Math.abs(shape.length - column.shape.length)).toBeLessThanOrEqual(1);
    expect(Math.abs(shape.bits / column.shape.bits - 1)).toBeLessThan(0.3);
  });

  test.each(["string", "tinyint", "int", "date", "timestamp", "double", "binary"])(
    "of %s differ for each index",
    (type) => {
      const column = new MadeUpColumn(type, { length: 3, bits: 30 }, [[120, 120, 1]], 1);
      const values = many(120, (at) => column.at(at));
      expect(new Set(values).size).toBe(120);
      if (type === "tinyint") expect(Math.max(...values.map(Number))).toBeLessThan(128);
    },
  );

  test("are drawn as often as their bands say", () => {
    const bands = [
      [1, 600, 1],
      [1, 100, 1, null],
      [300, 300, 1],
    ];
    const [column, chance] = [new MadeUpColumn("int", { length: 3, bits: 9 }, bands, 1), chanceFrom(1)];
    const drawn = many(10_000, () => column.draw(chance));
    const shareOf = (value) => drawn.filter((one) => one === value).length / drawn.length;
    expect([shareOf(column.at(0)), shareOf(null)]).toEqual([expect.closeTo(0.6, 1), expect.closeTo(0.1, 1)]);
  });

  test("a shape shows that ids rise, and says nothing of where they start", () => {
    const from = (start) =>
      shapeOf(
        "bigint",
        many(100, (at) => String(start + at)),
      );
    expect(from(7_391_000)).toEqual({ length: 7, bits: 0, rises: true });
    expect(from(1_204_500)).toEqual(from(7_391_000));
  });

  test.each([
    ["string", ["ab%cd_"], (value) => /^ab.+cd.$/.test(value)],
    ["string", ["^\\d{3}-x$"], (value) => /^\d{3}-x$/.test(value)],
    ["string", ["$.a.b", "gold"], (value) => value === '{"a":{"b":"gold"}}'],
    ["int", ["5000", "5002"], (value) => value === "5001"],
    ["bigint", ["2026-03-01"], (value) => new Date(value * 1000).toISOString().startsWith("2026-03-01")],
  ])("some of %s that take after %j meet the condition", (type, texts, meets) => {
    const [column, chance] = [new MadeUpColumn(type, { length: 8, bits: 12 }, [[99, 99, 1]], 1), chanceFrom(1)];
    expect(many(500, () => lookalike(column, { texts, hasPatterns: true }, chance)).some(meets)).toBe(true);
  });
});

describe("bands", () => {
  const countsOf = (values) => {
    const counts = new Map();
    for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
    const each = [...counts.values()];
    return [...new Set(each)]
      .sort((a, b) => b - a)
      .map((count) => {
        const own = each.filter((one) => one === count).length;
        return [own, own * count, 1];
      });
  };
  const distinct = (values) => new Set(values).size;
  const users = many(100_000, (at) => scattered(at, 40_000));

  test.each([0.1, 10])("resized %d times have as many values as so many rows do", (times) => {
    const estimate = valuesOf(resized(countsOf(users.slice(0, 10_000)), times));
    expect(estimate / distinct(users.slice(0, 10_000 * times))).toBeCloseTo(1, 1);
  });

  test("combined have as many values as independent columns do", () => {
    const countries = many(users.length, (at) => Math.floor(Math.log2(1 + scattered(-at, 1000))));
    const estimate = valuesOf(combined([countsOf(users), countsOf(countries)], users.length, 1));
    expect(estimate / distinct(users.map((user, at) => `${user} ${countries[at]}`))).toBeCloseTo(1, 1);
  });

  test("coarsened keep their rows, their values and their names", () => {
    const bands = [[1, 50, 1, "US"], ...countsOf(users)];
    const fewer = coarsened(bands, 4);
    expect([fewer.length, fewer[0], rowsOf(fewer), valuesOf(fewer)]).toEqual([
      5,
      bands[0],
      rowsOf(bands),
      valuesOf(bands),
    ]);
  });
});

test.each([
  [1, 1],
  [4, 4],
  [64, 1024],
  [30, 39],
])("a partition that reaches %d of 64 reducers reaches %d of 1,024", (reached, inFull) => {
  expect(Math.round(reached * gainFromMoreReducers(reached, 64, 64 / 1024))).toBe(inFull);
});
