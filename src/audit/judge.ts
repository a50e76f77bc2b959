import type { Dialect } from "../backends/live/dialect.js";
import type { Config } from "../config/schema.js";
import { type Breach, breachesOf } from "../rules/breaches.js";
import { figuresOf } from "../rules/figures.js";
import { compared, isRegression } from "../rules/findings.js";
import { sum, tally } from "../rules/partition.js";
import { type Policy, waiverFor } from "../rules/policy.js";
import type { Inventory } from "./inventory.js";
import type { Baseline } from "./last-report.js";
import { latestDays, writtenWithin } from "./recent.js";
import { remedyFor } from "./remedy.js";
import type { Audit, AuditedTable, AuditFinding } from "./result.js";

export type Standard = Pick<Policy, "limits" | "waivers"> & {
  jobs: string[];
  baseline: Baseline;
  now: number;
  dialect: Dialect;
};

/** Two, since the newest day may still be filling. */
const LATEST_DAYS = 2;
const IDLE_AFTER_DAYS = 35;
const UNDATED_DAYS = 7;

export function judgeTable(inventory: Inventory, standard: Standard): AuditedTable {
  const { table, orphans } = inventory;
  const { limits, jobs } = standard;
  const partitions = inventory.partitions.map(({ spec, files }) => ({ spec, sizes: files.map(({ bytes }) => bytes) }));
  const output = { table: table.name, line: 0, appends: false, partitions };
  const tallied = tally(partitions, limits);
  const sizes = tallied.map(({ bytes }) => bytes).sort((a, b) => a - b);
  const surplusFiles = sum(tallied, ({ surplus }) => surplus);
  // An empty file has no block.
  const blockless = sum(tallied, (partition) =>
    Math.min(partition.surplus, partition.sizes.filter((size) => size === 0).length),
  );
  const findings = breachesOf([output], limits).map((breach) => findingOf(breach, inventory, standard));
  return {
    ...figuresOf(output, limits),
    verdict: findings.some(({ severity }) => severity === "fail") ? "fail" : "pass",
    surplusFiles,
    skew: Math.round((10 * (sizes.at(-1) ?? 1)) / (sizes[(sizes.length - 1) >> 1] || 1)) / 10,
    savableObjects: 2 * surplusFiles - blockless,
    jobs,
    orphans,
    warnings: warningsOn(inventory),
    findings,
  };
}

export function auditOf(
  tables: AuditedTable[],
  unchecked: Audit["unchecked"],
  onNotChecked: Config["onNotChecked"],
): Audit {
  const ranked = { tables: tables.toSorted((a, b) => b.surplusFiles - a.surplusFiles), unchecked };
  if (tables.some(({ verdict }) => verdict === "fail")) return { verdict: "fail", exitCode: 1, ...ranked };
  if (unchecked.length === 0) return { verdict: "pass", exitCode: 0, ...ranked };
  return { verdict: "not-checked", exitCode: onNotChecked === "warn" ? 0 : 2, ...ranked };
}

function findingOf(
  breach: Breach,
  inventory: Inventory,
  { limits, waivers, baseline, now, dialect }: Standard,
): AuditFinding {
  const { rule, count, culprits } = breach;
  const { table, partitions } = inventory;
  const today = new Date(now).toISOString().slice(0, 10);
  const waiver = waiverFor({ waivers, today }, rule.name, table.name);
  const baseCount = baseline(table.name, rule.name);
  const status = waiver ? "waived" : compared(count, baseCount, limits);
  const latest = latestDays(partitions, LATEST_DAYS);
  const recent = new Set(
    writtenWithin(latest ?? partitions, latest ? IDLE_AFTER_DAYS : UNDATED_DAYS, now).map(({ spec }) => spec),
  );
  const isLayout =
    table.buckets ||
    dialect.formatOf(table).name !== "plain" ||
    partitions.some(({ files }) => files.some(({ path }) => path.includes("_copy_")));
  return {
    rule: rule.name,
    severity: isRegression(status) && !rule.warns ? "fail" : "warn",
    status,
    table: table.name,
    layer: rule.name === "tiny-partitions" ? "partition-design" : isLayout ? "file-layout" : "write-concurrency",
    message: rule.describe(breach, limits),
    count,
    baseCount,
    waiver,
    isOngoing: culprits.some(({ spec }) => recent.has(spec)),
    fix: { ...remedyFor(breach, inventory, limits.targetFileSize, dialect), verified: false },
  };
}

function warningsOn({ table: { properties } }: Inventory): string[] {
  const isTrue = (key: string): boolean => properties[key]?.toLowerCase() === "true";
  const idle = Object.keys(properties).find((key) => /^external$/i.test(key) && isTrue(key) && !isTrue("EXTERNAL"));
  return idle
    ? [
        `Its property \`${idle}\` has no effect, so a DROP would delete its files. Hive reads only \`EXTERNAL\`, in capitals.`,
      ]
    : [];
}
