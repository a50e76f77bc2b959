import { expect, test } from "@jest/globals";
import { worstOfPaths } from "../../../src/backends/live/predictor/paths.js";

/** `counts` are the files in each partition. */
const output = (table, counts, appends = false) => ({
  table,
  line: 1,
  appends,
  partitions: counts.map((count, index) => ({ spec: `n=${index}`, sizes: Array(count).fill(1) })),
});
const measured = (outputs = [], more = {}) => ({
  outcome: { status: "measured", method: "whole", sampledShare: 1, outputs, coverage: [], notes: [], ...more },
  twins: new Map(outputs.map((one) => [one.table, { holds: one }])),
});
const setting = (key, ...values) => ({ key, values, decidesFiles: true });

/** A wrapper with one call for each trial, where each path takes only its own call. */
function worstOf(...trials) {
  const program = { path: "job.sh", sessions: trials.map((_, call) => [call]), paths: trials.map((_, call) => [call]) };
  return worstOfPaths(program, async ({ sessions }) => trials[sessions.flat()[0]]);
}

test("a job without branches is measured once, as it is", async () => {
  const [program, given] = [{ path: "job.sql", sessions: [["load"]] }, []];
  const { outcome } = await worstOfPaths(program, async (path) => given.push(path) && measured());
  expect([given, outcome.notes]).toEqual([[program], []]);
});

test("calls off a path are emptied, so that the others keep their places", async () => {
  const program = {
    path: "job.sh",
    sessions: [["load"], ["compact"], ["report"]],
    paths: [
      [0, 2],
      [0, 1, 2],
    ],
  };
  const given = [];
  await worstOfPaths(program, async ({ sessions }) => given.push(sessions) && measured());
  expect(given).toEqual([[["load"], [], ["report"]], program.sessions]);
});

test("each table gets the output and the twin of its own worst path", async () => {
  const worst = [output("a", [9]), output("b", [5]), output("c", [1])];
  const { outcome, twins } = await worstOf(
    measured([worst[0], output("b", [2])]),
    measured([output("a", [1]), worst[1], worst[2]]),
  );
  expect(outcome.outputs).toEqual(worst);
  expect([...twins.values()].map(({ holds }) => holds)).toEqual(worst);
  expect(outcome.notes).toEqual([expect.stringContaining("A branch that may not run")]);
});

test.each([
  ["files that share a partition, not many partitions", output("a", [3]), output("a", [1, 1, 1, 1])],
  ["more partitions, where files tie", output("a", [2, 1]), output("a", [2])],
  ["an append, where all else ties", output("a", [2], true), output("a", [2])],
])("the worse path is the one with %s", async (_, worse, better) => {
  expect((await worstOf(measured([worse]), measured([better]))).outcome.outputs).toEqual([worse]);
  expect((await worstOf(measured([better]), measured([worse]))).outcome.outputs).toEqual([worse]);
});

test.each([0, 1, 2])("a failure on path %i is the outcome", async (failing) => {
  const outcome = { status: "failed", problem: { reason: "A task was lost." } };
  const trials = [0, 1, 2].map((path) => (path === failing ? { outcome } : measured([output("a", [1])])));
  expect(await worstOf(...trials)).toEqual({ outcome });
});

test.each([0, 1, 2])(
  "a stop at the budget on path %i is kept, although another path's sample is worse",
  async (stopped) => {
    const pastBudget = { reason: "It wrote too many files." };
    const trials = [0, 1, 2].map((path) =>
      path === stopped
        ? measured([output("a", [1])], { pastBudget })
        : measured([output("a", [5 + path])], { method: "sample", pastBudget: undefined }),
    );
    expect((await worstOf(...trials)).outcome.pastBudget).toEqual(pastBudget);
  },
);

test("the unapplied settings of all paths are kept, each once with all of its values", async () => {
  const { outcome } = await worstOf(
    measured([output("a", [2])], { unapplied: [setting("same", "1"), setting("differs", "1")] }),
    measured([output("a", [1])], { unapplied: [setting("same", "1"), setting("differs", "2"), setting("later", "3")] }),
    measured([output("a", [9])], { method: "sample", unapplied: [] }),
  );
  expect(outcome.unapplied).toEqual([setting("same", "1"), setting("differs", "1", "2"), setting("later", "3")]);
});

test("the result is called a sample if a projected output is part of it", async () => {
  const sampled = (files) => measured([output("a", [files])], { method: "sample", sampledShare: 0.02 });
  expect((await worstOf(measured([output("a", [5])]), sampled(9))).outcome).toMatchObject({
    method: "sample",
    sampledShare: 0.02,
  });
  expect((await worstOf(measured([output("a", [5])]), sampled(1))).outcome).toMatchObject({
    method: "whole",
    sampledShare: 1,
  });
});
