import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "@jest/globals";
import { planOf, WRITES } from "../../recording/hive.js";
import { replay } from "./replay.js";

const FOLDER = "test/recording/replies";
const recordings = readdirSync(FOLDER).map((name) => [name, readFileSync(`${FOLDER}/${name}`, "utf8")]);

test("a statement that was never recorded, or not under these settings, says how to record it", async () => {
  const hive = await replay("hive4");
  await expect(hive.session.run("SHOW DATABASES")).rejects.toThrow(/SHOW DATABASES.*run npm run record hive4/);
  await expect(planOf(hive, "tez", { ...WRITES.copy, settings: { "hive.exec.reducers.max": 2 } })).rejects.toThrow(
    "run npm run record hive4",
  );
});

test.each(recordings)("%s holds nothing of the machine or the run that recorded it", (_, text) => {
  const traces = {
    folder: /writegate-record-/,
    address: /localhost|\d+\.\d+\.\d+\.\d+|:\/\/[\w.-]+:\d/,
    time: /(?!00[:-]00[:-]00)\b\d\d[:-]\d\d[:-]\d\d(?![\d-])|\b1[5-9]\d{8}(?:\d{3})?\b/,
    uuid: /(?!0{8})[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/,
  };
  expect(Object.values(traces).flatMap((pattern) => pattern.exec(text)?.[0] ?? [])).toEqual([]);
});

test("the recordings stay small", () => {
  expect(recordings.reduce((bytes, [, text]) => bytes + text.length, 0)).toBeLessThan(600_000);
});
