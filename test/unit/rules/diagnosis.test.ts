import { expect, test } from "@jest/globals";
import { job, MiB, measured, output, partition, partitions } from "../../support/results.js";

const findings = (head, base = undefined, policy = {}) =>
  job("j.hql", measured(head), base && measured(base), policy).findings;

test("too many writers are write-concurrency, with the arithmetic", () => {
  const [finding] = findings(output(partitions(60, 48, MiB), { writers: 48 }));
  expect(finding.layer).toBe("write-concurrency");
  expect(finding.cause).toBe(
    "48 writers each reach 60 partitions and open a file in each: 2,880 files where 60 would do.",
  );
});

test("a bare partition key is not advised for a hot partition", () => {
  const advice = (hot) => findings(output([partition("k=cold", 48, 1000), partition("k=hot", 48, hot)]))[0].advice;
  expect(advice(20 * MiB)).toMatch(/`DISTRIBUTE BY` the columns that fill `k`.$/);
  expect(advice(64 * MiB)).toContain("The largest is 3 GiB, so spread it over 24");
});

test("buckets, repeated writes and appends are file-layout", () => {
  expect(findings(output(partitions(10, 32, MiB), { buckets: 32, writers: 32 }))).toMatchObject([
    {
      layer: "file-layout",
      cause: expect.stringContaining("32 buckets"),
      advice: expect.stringContaining("needs 1 bucket"),
    },
  ]);
  expect(findings(output(partitions(10, 12, MiB), { writers: 4 }))).toMatchObject([
    { layer: "file-layout", cause: expect.stringContaining("12 files from 4 writers") },
  ]);
  expect(
    findings(output([partition("", 2, MiB)], { appends: true }), undefined, { runsPerPartition: 24 }),
  ).toMatchObject([{ layer: "file-layout", cause: expect.stringContaining("24 runs each add up to 2 files") }]);
});

test("appends are not at fault if one file for each run would pass", () => {
  const [finding] = findings(output([partition("", 40, MiB)], { appends: true }), undefined, { runsPerPartition: 2 });
  expect(finding).toMatchObject({ layer: "write-concurrency", cause: expect.stringContaining("80 files over 2 runs") });
});

test("a many-valued key puts every finding on the design, and shows what buckets would give", () => {
  const all = findings(output(partitions(1000, 4, MiB / 4), { writers: 4 }));
  expect(all.map(({ rule, layer }) => [rule, layer])).toEqual([
    ["tiny-partitions", "partition-design"],
    ["average-file-size", "partition-design"],
  ]);
  expect(all[1].cause).toContain("no setting can help");
  expect(all[1].advice).toMatch(
    /^Without `shop`.* 1 partition of 1,000 MiB, in 8 files.*CLUSTERED BY \(shop\) INTO 8 BUCKETS/,
  );
});

test("a key that is too fine in time is cut to the hour", () => {
  const minute = (index) => `ts=${new Date(Date.UTC(2026, 2, 1, 0, index)).toISOString().slice(0, 16)}`;
  const [finding] = findings(output(partitions(1440, 1, MiB, minute)));
  expect(finding.advice).toBe(
    "With `ts` cut to the hour, the same rows would make 24 partitions of 60 MiB on average, in 24 files.",
  );
});

test("says so when no one column is at fault", () => {
  const [finding] = findings(output(partitions(400, 1, MiB, (index) => `a=${index}/b=${index}`)));
  expect(finding.advice).toBe("Dropping any one column from the key is not enough. All 400 MiB would fit in 4 files.");
});

test("an old design is not blamed for new writers", () => {
  const all = findings(output(partitions(400, 8, 1000), { writers: 8 }), output(partitions(400, 1, 8000)));
  expect(all.map(({ status, layer }) => [status, layer])).toEqual([
    ["old", "partition-design"],
    ["worse", "write-concurrency"],
  ]);
});
