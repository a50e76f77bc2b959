import { describe, expect, test } from "@jest/globals";
import { breachesOf } from "../../../src/rules/breaches.js";
import { limits, MiB, output, partition, partitions } from "../../support/results.js";

const broken = (written, rest = {}, runs = undefined) =>
  Object.fromEntries(breachesOf([output(written, rest)], limits, runs).map(({ rule, count }) => [rule.name, count]));

describe("average-file-size", () => {
  test("tolerates ten surplus files between all partitions, and not eleven", () => {
    expect(broken(partitions(10, 2, MiB))).toEqual({});
    expect(broken(partitions(11, 2, MiB))).toEqual({ "average-file-size": 11 });
  });

  test("one small file in each long-tail partition is no fault", () => {
    expect(broken(partitions(300, 1, 500))).toEqual({});
  });

  test("an average of exactly the limit is not under it", () => {
    expect(broken([partition("", 50, 16_000_000)])).toEqual({});
    expect(broken([partition("", 50, 15_999_999)])).toEqual({ "average-file-size": 44 });
  });

  test("a large partition does not hide a fragmented one", () => {
    expect(broken([partition("k=hot", 90, 128 * MiB), partition("k=cold", 20, 1000)])).toEqual({
      "average-file-size": 19,
    });
  });
});

describe("files-per-partition", () => {
  test("breaks above the limit", () => {
    expect(broken([partition("", 100, 32 * MiB)])).toEqual({});
    expect(broken([partition("", 101, 32 * MiB)])).toEqual({ "files-per-partition": 75 });
  });

  test("allows up to twice the files that a large partition needs", () => {
    expect(broken([partition("", 400, 64 * MiB)])).toEqual({});
    expect(broken([partition("", 400, 63 * MiB)])).toEqual({ "files-per-partition": 203 });
  });
});

describe("tiny-partitions", () => {
  const date = (index) => new Date(Date.UTC(2024, 0, 1 + index)).toISOString().slice(0, 10);

  test("breaks above 300 in one day", () => {
    expect(broken(partitions(301, 1, MiB))).toEqual({ "tiny-partitions": 301 });
    expect(broken(partitions(301, 1, 16 * MiB))).toEqual({});
  });

  test.each([
    ["a date", (index) => `dt=${date(index)}`],
    ["a compact date", (index) => `region=eu/dt=${date(index).replaceAll("-", "")}`],
    ["a date with slashes", (index) => `dt=${date(index).replaceAll("-", "/")}`],
    ["a date and hour", (index) => `dh=${date(index).replaceAll("-", "")}07`],
    ["a time", (index) => `ts=${date(index)} 10:00`],
    ["three columns", (index) => date(index).replace(/(.*)-0?(.*)-0?(.*)/, "year=$1/month=$2/day=$3")],
    ["a date or NULL", (index) => `dt=${index ? date(index) : "__HIVE_DEFAULT_PARTITION__"}`],
  ])("a backfill keyed by %s is no fault", (_, specOf) => {
    expect(broken(partitions(700, 1, MiB, specOf))).toEqual({});
  });

  test.each([
    ["no date", (index) => `user=u${index}`],
    ["ids of which some look like dates", (index) => `user=${20260101 + index}`],
    ["a second date beside the run's", (index) => `born=${date(index)}/dt=2026-03-01`],
    ["the minutes of one day", (index) => `ts=2026-03-01 ${Math.floor(index / 60)}:${index % 60}`],
  ])("partitions with %s count together", (_, specOf) => {
    expect(broken(partitions(700, 1, MiB, specOf))).toEqual({ "tiny-partitions": 700 });
  });
});

test("hidden-small-files counts small files beyond one, behind a good average", () => {
  const withSmall = (count) => [{ spec: "", sizes: [900 * MiB, ...Array(count).fill(1000)] }];
  expect(broken(withSmall(11))).toEqual({});
  expect(broken(withSmall(12))).toEqual({ "hidden-small-files": 11 });
});

test("oversized-file counts files over the limit", () => {
  expect(broken([{ spec: "", sizes: [1024 * MiB, 1024 * MiB + 1] }])).toEqual({ "oversized-file": 1 });
});

test("runsPerPartition multiplies an append, and not an overwrite", () => {
  const written = [partition("dt=2026-03-01", 1, MiB)];
  expect(broken(written, { appends: true }, 288)).toEqual({ "average-file-size": 285, "files-per-partition": 285 });
  expect(broken(written, { appends: false }, 288)).toEqual({});
});
