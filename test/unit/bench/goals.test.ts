import { expect, test } from "@jest/globals";
import { HIVE_GOALS, missedGoals, SPARK_GOALS } from "../../../bench/accuracy/goals.js";

/** A job that writes 100 files and 1,000 bytes in full, and what a check made of it. */
const job = ({ verdict = "fail", files = 100, bytes = 1000, sampledShare = 0.03, range = [95, 105] } = {}) => ({
  full: { verdict: "fail", files: 100, bytes: 1000 },
  check: { verdict, sampledShare, outputs: [{ files, bytes, range: { files: range, bytes: [900, 1100] } }] },
});
const tenJobs = (count, flaw) => Array.from({ length: 10 }, (_, index) => job(index < count ? flaw : {}));

test.each([
  [1, { files: 120 }, []],
  [2, { files: 120 }, [/files are within 10%/]],
  [2, { bytes: 1300 }, [/bytes are within/]],
  [1, { verdict: "not-checked" }, [/every verdict/]],
  [2, { range: [101, 105] }, [/inside the range/]],
  [6, { range: [50, 150] }, [/median range/]],
  [6, { sampledShare: 0.1 }, [/median sample/]],
])("%i of ten jobs with %j miss %p", (count, flaw, missed) => {
  expect(missedGoals(tenJobs(count, flaw), HIVE_GOALS)).toEqual(missed.map((goal) => expect.stringMatching(goal)));
});

test("Spark is held to its own goals, and a run of no job meets none", () => {
  expect(missedGoals(tenJobs(10, { files: 120, sampledShare: 0.1 }), SPARK_GOALS)).toEqual([]);
  expect(missedGoals([], SPARK_GOALS)).toEqual(["at least one job is compared"]);
});
