import { expect, test } from "@jest/globals";
import { annotationsOf } from "../../../src/github/annotations.js";
import { job, MiB, measured, output, partitions, result } from "../../support/results.js";

const bad = measured(output(partitions(60, 120, MiB)));

test("a statement gets one annotation, however many partitions and rules it breaks", () => {
  const annotations = annotationsOf(result([job("a.hql", bad)]));
  expect(annotations).toMatchObject([{ level: "error", file: "a.hql", startLine: 3 }]);
  expect(annotations[0].message).toMatch(/average file is under 16 MB.*more than 100 files/s);
});

test("only what fails the check is an error", () => {
  const unchecked = job("c.hql", { status: "failed", problem: { code: "engine", reason: "x".repeat(9000) } });
  const jobs = [job("a.hql", bad, bad), job("b.hql", bad, undefined, { failOn: "never" }), unchecked];
  const annotations = annotationsOf(result(jobs, { exitCode: 0 }));
  expect(annotations.map(({ file, level }) => `${file} ${level}`)).toEqual([
    "b.hql warning",
    "c.hql warning",
    "a.hql notice",
  ]);
  expect(annotations[1].message.length).toBeLessThan(4096);
});

test("there are at most ten of a level", () => {
  expect(annotationsOf(result(Array.from({ length: 30 }, (_, index) => job(`${index}.hql`, bad))))).toHaveLength(10);
});
