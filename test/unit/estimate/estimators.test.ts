import { describe, expect, test } from "@jest/globals";
import { fileSizeModel } from "../../../src/estimate/file-size.js";
import { expectedWriters, fileShares, missedWriterShare, reachableWriters } from "../../../src/estimate/occupancy.js";
import { extrapolateUniform, unseenPartitionShare } from "../../../src/estimate/uniform.js";
import { total } from "../../../src/numbers.js";

const near = (numbers) => numbers.map((number) => expect.closeTo(number, 3));

describe("occupancy", () => {
  test.each([
    [2, 2],
    [3, 4],
    [5, 3],
    [4, 1],
    [1, 6],
  ])("%i writers and %i rows: the estimate is the mean over every way in which the rows can fall", (writers, rows) => {
    const ways = Array.from({ length: writers ** rows }, (_, way) =>
      Array.from({ length: rows }, (_, row) => Math.floor(way / writers ** row) % writers),
    );
    expect(expectedWriters(writers, rows)).toBeCloseTo(total(ways.map((way) => new Set(way).size)) / ways.length, 9);
  });

  test.each([
    [10, 1000],
    [50, 40],
    [200, 100],
  ])("%i reachable writers are recovered from the files that %i rows would make", (writers, rows) => {
    expect(reachableWriters(expectedWriters(writers, rows), rows, 500)).toBeCloseTo(writers, 2);
  });

  test("rows that never shared a file may reach every writer, and no more than there are", () => {
    expect(reachableWriters(5, 5, 64)).toBe(64);
    expect(reachableWriters(19, 20, 32)).toBe(32);
  });

  test("only files of a single row suggest that the sample missed writers", () => {
    expect(missedWriterShare([{ rows: 10_000, sampleRows: [50, 50] }], 10)).toBe(0);
    // Two such files and e times the rows suggest two more files, of the seven that are lacking.
    expect(missedWriterShare([{ rows: 100 * Math.E, sampleRows: [98, 1, 1] }], 10)).toBeCloseTo(2 / 7);
    expect(missedWriterShare([{ rows: 1e9, sampleRows: [98, 1, 1] }], 4)).toBe(1);
    expect(missedWriterShare([{ rows: 1e9, sampleRows: [98, 1, 1] }], 3)).toBe(0);
  });

  test("files are as uneven as the sample's, unless chance explains the difference", () => {
    expect(fileShares([9, 11], 2, false)).toEqual(near([0.5, 0.5]));
    expect(fileShares([9, 11], 2, true)).toEqual(near([0.45, 0.55]));
    expect(fileShares([1000, 9000], 2, false)).toEqual(near([0.1, 0.9]));
    expect(fileShares([1000, 9000], 4, false)).toEqual(near([0.05, 0.05, 0.45, 0.45]));
    expect(fileShares([7], 2, false)).toEqual(near([0.5, 0.5]));
  });
});

describe("a file's size", () => {
  // The header has 500 bytes. The first 100 rows take 20 bytes each, and later rows 10.
  const curve = [
    { rows: 0, bytes: 500 },
    { rows: 100, bytes: 2500 },
    { rows: 1000, bytes: 11_500 },
  ];

  test("follows the curve between its points and beyond them, with one header", () => {
    const sizeOf = fileSizeModel(curve, [100, 100], 5000);
    expect([50, 100, 550, 10_000].map(sizeOf)).toEqual(near([1500, 2500, 7000, 101_500]));
  });

  test("doubles for a partition whose rows are twice as wide", () => {
    const sizeOf = fileSizeModel(curve, [1000], 22_500);
    expect(Math.abs(sizeOf(10_000) / 202_500 - 1)).toBeLessThan(0.05);
  });

  test("hardly moves for a sample file that is nearly all header", () => {
    const sizeOf = fileSizeModel(curve, [1], 560);
    expect(Math.abs(sizeOf(10_000) / 101_500 - 1)).toBeLessThan(0.1);
  });
});

describe("a uniform sample", () => {
  const sizeOf = (rows) => 1000 + 10 * rows;
  const partition = (rows) => ({ values: ["a"], spec: "k=a", paths: [], rows, sizes: rows.map(sizeOf) });
  const projected = (partitions, more = {}) =>
    extrapolateUniform({
      partitions: partitions.map(partition),
      rate: 0.01,
      writers: 8,
      limit: {},
      hasShuffle: false,
      ...more,
    });
  const everyWriter = Array(8).fill(500);

  test("keeps the files of a well-filled partition, and multiplies their rows but not their headers", () => {
    expect(projected([everyWriter])[0].sizes).toEqual(near(Array(8).fill(sizeOf(50_000))));
  });

  test("leaves one file where one writer took all of a partition's rows", () => {
    expect(projected([[4000]], { hasShuffle: true })[0]).toMatchObject({
      sizes: near([sizeOf(400_000)]),
      extremes: [[expect.any(Number)], [expect.any(Number)]],
    });
  });

  test("gives a rare partition as many writers as the others reach", () => {
    expect(projected([everyWriter, [1, 1]])[1].sizes).toHaveLength(8);
    expect(projected([[4000], [2]])[1].sizes).toHaveLength(1);
  });

  test("starts a new file at a limit of rows or of bytes", () => {
    expect(projected([[2500]], { limit: { rows: 100_000 } })[0].sizes).toEqual(
      near([100_000, 100_000, 50_000].map(sizeOf)),
    );
    const { sizes } = projected([[2500]], { limit: { bytes: 1_000_000 } })[0];
    expect(sizes.map((size) => Math.round(size / 100_000))).toEqual([10, 10, 5]);
  });

  test("has a range that takes in the estimate, and doubts the count of writers only after a shuffle", () => {
    const [{ sizes, extremes }] = projected([everyWriter], { hasShuffle: true });
    const [smaller, larger] = extremes;
    expect(smaller.length).toBeGreaterThan(8);
    expect(larger.length).toBeLessThan(8);
    expect(Math.max(...smaller)).toBeLessThan(sizes[0]);
    expect(Math.min(...larger)).toBeGreaterThan(sizes[0]);
    expect(projected([everyWriter])[0].extremes.map(({ length }) => length)).toEqual([8, 8]);
  });

  test("estimates its unseen partitions from those with one row and with two, as Chao1 does", () => {
    // f1 (f1 - 1) / (2 (f2 + 1)) = 4 * 3 / 4 = 3 unseen partitions, beside 6 seen ones.
    expect(unseenPartitionShare([[1], [1], [1], [1], [1, 1], [90]].map(partition))).toBe(0.5);
    expect(unseenPartitionShare([[30], [90]].map(partition))).toBeCloseTo(0);
    expect(unseenPartitionShare([])).toBeCloseTo(0);
  });
});
