import { expect, test } from "@jest/globals";
import { WriteLog } from "../../../src/backends/live/workspace/write-log.js";

/** Each file's path is its day and its size. */
const files = (day, sizes, more = {}) => ({
  values: [day],
  spec: `dt=${day}`,
  sizes,
  paths: sizes.map((size) => `${day}/${size}`),
  ...more,
});
const onDay = (day) => (values) => values[0] === day;
const bySpec = (partitions) => Object.fromEntries(partitions.map(({ spec, sizes }) => [spec, sizes]));
const outputOf = (log) => log.output("sales.orders");

/** The first write is on line 1, and so on. */
function logOf(...writes) {
  const log = new WriteLog();
  for (const [index, write] of writes.entries())
    log.add(index + 1, Array.isArray(write) ? { partitions: write } : write);
  return log;
}

test("a table that was never written has no output, and one that got no rows has an empty output", () => {
  expect(outputOf(logOf())).toBeUndefined();
  expect(outputOf(logOf([], []))).toMatchObject({ table: "sales.orders", line: 1, partitions: [], appends: false });
});

test("the files of several statements add up, and the partitions are sorted", () => {
  const { partitions } = outputOf(logOf([files("b", [1]), files("a", [2])], [files("b", [3, 4])]));
  expect(partitions).toEqual([
    { spec: "dt=a", sizes: [2] },
    { spec: "dt=b", sizes: [1, 3, 4] },
  ]);
});

test("the line and the writers are those of the statement that wrote most files", () => {
  const log = logOf(
    { partitions: [files("a", [900, 901])], writers: 2 },
    { partitions: [files("a", [1]), files("b", [2]), files("c", [3])], writers: 7 },
  );
  expect(outputOf(log)).toMatchObject({ line: 2, writers: 7 });
});

test("a job appends unless each partition that it writes is cleared or replaced", () => {
  const log = logOf([files("a", [1]), files("b", [2]), files("c", [3], { replaces: true })]);
  log.markCleared(onDay("a"));
  expect(outputOf(log).appends).toBe(true);
  log.markCleared(onDay("b"));
  expect(outputOf(log).appends).toBe(false);
});

test("a table counts as emptied only if it had files, and all of them are gone", () => {
  expect(logOf([]).wasEmptied).toBe(false);
  const log = logOf([files("a", [1]), files("b", [2])]);
  log.remove(({ spec }) => spec === "dt=a");
  expect([log.wasEmptied, bySpec(outputOf(log).partitions)]).toEqual([false, { "dt=b": [2] }]);
  log.remove(() => true);
  expect(log.wasEmptied).toBe(true);
});

test("rewritten files are forgotten, but projected and detached files stay", () => {
  const log = logOf([
    files("some", [1, 2, 3]),
    files("none", [4]),
    files("projected", [5], { extremes: [[5]] }),
    files("detached", [6]),
  ]);
  log.detach(({ spec }) => spec === "dt=detached");
  log.keepOnly(new Set(["some/1", "some/3"]));
  expect(bySpec(outputOf(log).partitions)).toEqual({ "dt=some": [1, 3], "dt=projected": [5], "dt=detached": [6] });
});

test("the files that a dropped table left behind count for its successor, although the new twin lacks them", () => {
  const log = logOf([files("a", [2])]);
  log.inherit(logOf([files("a", [1])]));
  log.keepOnly(new Set(["a/2"]));
  expect(bySpec(outputOf(log).partitions)).toEqual({ "dt=a": [1, 2] });
});

test("neither the files nor the clearing of an upstream job count for the next job", () => {
  const log = logOf([files("a", [1])]);
  log.markCleared(() => true);
  log.reset();
  expect([outputOf(log), log.wasCleared, log.wasEmptied]).toEqual([undefined, false, false]);
  log.add(9, { partitions: [files("a", [2])] });
  expect(outputOf(log)).toMatchObject({ line: 9, appends: true, partitions: [{ sizes: [2] }] });
});

test("measured files stand at every edge of a projection's range", () => {
  const { extremes } = outputOf(logOf([files("a", [1])], [files("a", [20], { extremes: [[10], [30, 30]] })]));
  expect(extremes.map(bySpec)).toEqual([{ "dt=a": [1, 10] }, { "dt=a": [1, 30, 30] }]);
});

test("a thin write's ceiling takes the place of its files once, beside the files of other writes", () => {
  const thin = { partitions: [files("a", [7]), files("b", [8])], thin: { ceiling: [{ spec: "dt=a", sizes: [1, 1] }] } };
  expect(bySpec(outputOf(logOf([files("a", [50])], thin)).thin.ceiling)).toEqual({ "dt=a": [50, 1, 1] });
  expect(outputOf(logOf(thin, { partitions: [files("c", [9])], thin: {} })).thin).toEqual({});
  expect(outputOf(logOf([files("a", [50])])).thin).toBeUndefined();
});
