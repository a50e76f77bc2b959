import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { auditOf, judgeTable } from "../../../src/audit/judge.js";
import { readBaseline } from "../../../src/audit/last-report.js";
import { latestDays } from "../../../src/audit/recent.js";
import { hiveDialect } from "../../../src/backends/hive/dialect.js";
import { liveFiles } from "../../../src/backends/hive/formats/acid-files.js";
import { defaultConfig } from "../../../src/config/parse.js";
import { auditReport } from "../../../src/report/audit.js";
import { temporaryFolder } from "../../support/repository.js";

const now = Date.parse("2026-03-10");
const table = {
  name: "dw.t",
  columns: [{ name: "id", type: "int" }],
  partitionColumns: [{ name: "dt", type: "string" }],
  properties: {},
};

/** `counts` has the number of files of 1 KB on each day up to now. */
function judged(counts, { baseline = () => undefined, age = 0, waivers = [], ...layout } = {}) {
  const partitions = counts.map((count, index) => {
    const modified = now - (counts.length - index + age) * 86_400_000;
    const day = new Date(modified).toISOString().slice(0, 10);
    const files = Array.from({ length: count }, (_, file) => ({ path: `${file}_0`, bytes: 1000, modified }));
    return { values: [day], spec: `dt=${day}`, files };
  });
  const standard = { limits: defaultConfig().limits, waivers, jobs: [], baseline, now, dialect: hiveDialect };
  return judgeTable({ table: { ...table, ...layout }, partitions, orphans: [] }, standard);
}

test("years of small daily partitions are no fault", () => {
  expect(judged(Array(1500).fill(1))).toMatchObject({
    verdict: "pass",
    findings: [],
    surplusFiles: 0,
    smallFiles: 1500,
  });
});

test("old debt is told from a writer that is still at it", () => {
  expect(judged([30, 2, 1, 1])).toMatchObject({
    surplusFiles: 30,
    savableObjects: 60,
    skew: 30,
    findings: [{ isOngoing: false }],
  });
  expect(judged([1, 1, 30, 1]).findings).toMatchObject([{ isOngoing: true }]);
  expect(judged([1, 1, 30, 1], { age: 90 }).findings).toMatchObject([{ isOngoing: false }]);
});

test("no rewrite is offered where buckets set the count", () => {
  const [{ layer, fix }] = judged([32], { buckets: { count: 32 } }).findings;
  expect([layer, fix.sql, fix.summary]).toEqual(["file-layout", undefined, expect.stringContaining("32 buckets")]);
});

test.each([
  [{ properties: { "skip.header.line.count": "1" } }, "header"],
  [{ serde: "org.apache.hive.hcatalog.data.JsonSerDe" }, "does not declare"],
])("no rewrite is offered for %j, which it would harm", (layout, cause) => {
  expect(judged([30], layout).findings[0].fix).toEqual({ summary: expect.stringContaining(cause), verified: false });
});

test.each(["9999-12-31", "2099-12-31", "0000-00-00"])("a partition of %s is no day, and hides none", (value) => {
  const partitions = ["2026-03-01", "2026-03-02", value].map((day) => ({ spec: `dt=${day}` }));
  expect(latestDays(partitions, 1)).toEqual([{ spec: "dt=2026-03-02" }]);
});

test("a finding fails the patrol once its waiver has gone", () => {
  const file = join(temporaryFolder(), "audit.json");
  const waivers = [{ rule: "average-file-size", table: "dw.t", reason: "Retired" }];
  writeFileSync(file, auditReport(auditOf([judged([30], { waivers })], [], "fail"), "json"));
  expect(judged([30], { baseline: readBaseline(file, () => {}) }).findings).toMatchObject([{ status: "new" }]);
});

test("a waiver that names the table holds", () => {
  const waivers = [{ rule: "average-file-size", table: "dw.t", reason: "Retired" }];
  expect(judged([30], { waivers })).toMatchObject({ verdict: "pass", findings: [{ status: "waived" }] });
});

test("given the last report, only what got worse fails, however slowly it does", () => {
  const file = join(temporaryFolder(), "audit.json");
  const statuses = [31, 36, 41, 46, 47].map((files) => {
    const result = auditOf([judged([files], { baseline: readBaseline(file, () => {}) })], [], "fail");
    writeFileSync(file, auditReport(result, "json"));
    return `${result.tables[0].findings[0].status} ${result.exitCode}`;
  });
  expect(statuses).toEqual(["new 1", "old 0", "old 0", "worse 1", "old 0"]);
  writeFileSync(file, '{ "schemaVersion": 1, "jobs": [] }');
  expect(() => readBaseline(file, () => {})).toThrow("is not a report of `writegate audit`");
});

test("what a compaction or an overwrite has replaced is not live", () => {
  const replaced = [
    "000000_0",
    "base_0000002/b",
    "delta_0000003_0000003_0000/b",
    "base_0000004/b",
    "delta_0000005_0000005_0000/b",
    "delete_delta_0000006_0000006_0001/b",
    "delta_0000007_0000007_0000/b_flush_length",
  ];
  const live = [
    "base_0000004_v0000020/b",
    "delta_0000005_0000006_v0000030/b",
    "delete_delta_0000005_0000006_v0000030/b",
    "delta_0000007_0000007_0000/b",
    "delta_0000007_0000007_0001/b",
  ];
  expect(liveFiles([...replaced, ...live].map((path) => ({ path }))).map(({ path }) => path)).toEqual(live);
});
