import type { Limits } from "../config/schema.js";
import type { MeasuredOutput } from "../model/measurement.js";
import { runsOf } from "./appends.js";
import { type Breach, breachesOf } from "./breaches.js";
import { designFault, writingFault } from "./layer.js";
import { type Partition, tally, worstFirst } from "./partition.js";
import { type Policy, waiverFor } from "./policy.js";
import type { Finding } from "./result.js";

const WORST_SHOWN = 3;

type Standing = Pick<Finding, "status" | "severity" | "baseCount" | "waiver">;

/** What one output breaks, compared with the base's output of the same name. */
export function findingsFor(head: MeasuredOutput, base: MeasuredOutput | undefined, policy: Policy): Finding[] {
  const { limits } = policy;
  const before = basePartitions(base, policy);
  const baseFiles = new Map(before.map(({ spec, files }) => [spec, files]));
  const judged = standings(head, before, policy);
  const edges = atTheEdges(head, base, policy);
  // A design that was already accepted is not the cause of what this change does to the writers.
  const design = judged.find(({ breach, status }) => breach.rule.name === "tiny-partitions" && isRegression(status));

  return judged.map(({ breach, ...standing }) => {
    const { rule, count, culprits } = breach;
    const atFault = rule.name === "tiny-partitions" ? breach : rule.warns ? undefined : design?.breach;
    const holdsThroughout = edges.every((edge) =>
      edge.some((other) => other.breach.rule === rule && other.severity === standing.severity),
    );
    return {
      rule: rule.name,
      ...standing,
      borderline: holdsThroughout ? undefined : true,
      table: head.table,
      line: head.line || undefined,
      harm: rule.describe(breach, limits),
      ...(atFault ? designFault(atFault, limits) : writingFault(breach, limits)),
      count,
      worstPartitions: worstFirst(culprits)
        .slice(0, WORST_SHOWN)
        .map(({ spec, files, bytes, needed }) => ({
          spec,
          files,
          bytes: Math.round(bytes),
          needed,
          baseFiles: baseFiles.get(spec),
        })),
    };
  });
}

/** Whether the output fails the job at each edge of its range. */
export function failsAtTheEdges(head: MeasuredOutput, base: MeasuredOutput | undefined, policy: Policy): boolean[] {
  return atTheEdges(head, base, policy).map((edge) => edge.some(({ severity }) => severity === "fail"));
}

/** Both sides ran on the same sample, so the head's edge is compared with the base's same edge. */
function atTheEdges(head: MeasuredOutput, base: MeasuredOutput | undefined, policy: Policy) {
  const isPaired = base?.extremes?.length === head.extremes?.length;
  return (head.extremes ?? []).map((partitions, index) => {
    const baseEdge = base && { ...base, partitions: (isPaired && base.extremes?.[index]) || base.partitions };
    return standings({ ...head, partitions }, basePartitions(baseEdge, policy), policy);
  });
}

function basePartitions(base: MeasuredOutput | undefined, { limits, baseRunsPerPartition }: Policy): Partition[] {
  return base ? tally(base.partitions, limits, runsOf(base, baseRunsPerPartition)) : [];
}

function standings(head: MeasuredOutput, before: Partition[], policy: Policy): (Standing & { breach: Breach })[] {
  const { limits, failOn } = policy;
  return breachesOf([head], limits, policy.runsPerPartition).map((breach) => {
    const baseCount = before.length > 0 ? breach.rule.assess(before, limits, breach).count : undefined;
    const waiver = waiverFor(policy, breach.rule.name, head.table);
    const status = waiver ? "waived" : compared(breach.count, baseCount, limits);
    const counts = failOn === "any" ? !waiver : failOn === "regression" && isRegression(status);
    return { breach, severity: counts && !breach.rule.warns ? "fail" : "warn", status, baseCount, waiver };
  });
}

export function compared(count: number, baseCount: number | undefined, { toleratedFiles }: Limits): Finding["status"] {
  if (baseCount === undefined) return "new";
  const growth = count - baseCount;
  return growth * 10 > baseCount && growth > toleratedFiles ? "worse" : "old";
}

export const isRegression = (status: Finding["status"]): boolean => status === "new" || status === "worse";
