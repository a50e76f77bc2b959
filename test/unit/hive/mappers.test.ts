import { expect, test } from "@jest/globals";
import { tez } from "../../../src/backends/hive/tasks/tez.js";

const MB = 2 ** 20;
const SETTINGS = {
  "tez.grouping.min-size": String(50 * MB),
  "mapreduce.input.fileinputformat.split.minsize": "1",
};
const TEXT = "org.apache.hadoop.mapred.TextInputFormat";

test.each([
  ["plain text is cut at the grouping size", TEXT, "000000_0", {}, [50, 50, 20]],
  ["or at half a block", TEXT, "000000_0", { "dfs.blocksize": "64m" }, [32, 32, 32, 24]],
  [
    "the last piece may run over",
    TEXT,
    "000000_0",
    { "mapreduce.input.fileinputformat.split.minsize": "58m" },
    [58, 62],
  ],
  ["gzip stays whole", TEXT, "000000_0.gz", {}, [120]],
  ["so does ORC", "org.apache.hadoop.hive.ql.io.orc.OrcInputFormat", "000000_0", {}, [120]],
])("on Tez, %s", (_, inputFormat, path, settings, pieces) => {
  const files = [{ path, bytes: 120 * MB }];
  expect(tez.piecesOf({ files, inputFormat }, { ...SETTINGS, ...settings })).toEqual(pieces.map((size) => size * MB));
});

test("Tez groups the largest splits first", () => {
  expect(tez.mappers([124_220, 147_762, 23_284], { "tez.grouping.min-size": "250000" })).toBe(2);
});
