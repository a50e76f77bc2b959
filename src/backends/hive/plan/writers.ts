import type { TableName } from "../../../model/statement.js";
import { listItems } from "./expression.js";
import { type HivePlan, type Operator, optimizerEstimate, SHUFFLE, sinksOf, type Task, tableOf } from "./plan.js";

/** The stage of a query plan whose tasks write an output's files. */
export type WriterStage = {
  task: Task;
  /** For mappers: the table that they read. Undefined if they read an earlier job's output. */
  table?: TableName;
  /** For reducers: the optimizer's estimate of their input. */
  shuffledBytes: number;
  /** The number of columns by which rows are assigned to reducers. */
  shuffleKeys: number;
  mayShrink: boolean;
  sortsPartitions: boolean;
  merges: boolean;
  outputFormat: string;
  isTransactional: boolean;
};

export function writerStages(plan: HivePlan, target: Parameters<typeof sinksOf>[1]): WriterStage[] {
  return sinksOf(plan, target).map((sink) => {
    const root = rootOf(sink);
    const shuffles = root.parents.filter(({ type }) => type === SHUFFLE);
    return {
      task: sink.task,
      table: tableOf(root),
      shuffledBytes: shuffles.reduce((sum, shuffle) => sum + optimizerEstimate(shuffle).bytes, 0),
      shuffleKeys: listItems(shuffles[0]?.details["Map-reduce partition columns:"]).length,
      mayShrink: shuffles.some(({ details }) => String(details["auto parallelism:"]) === "true"),
      sortsPartitions: /SORTED/.test(sink.details["Dp Sort State:"] ?? ""),
      merges: plan.merged.some((directory) => sink.details["directory:"]?.startsWith(directory)),
      isTransactional: sink.details["Write Type:"] !== undefined,
      outputFormat: sink.details["table:"]?.["output format:"] ?? "",
    };
  });
}

/** Describes in words how rows reach the writers. Two plans with the same description spread their rows alike. */
export function writerShape(
  writers: WriterStage[],
  substitutes: ReadonlyMap<TableName, TableName> = new Map(),
): string {
  const original = (table: TableName): TableName =>
    [...substitutes].find(([, standIn]) => standIn === table)?.[0] ?? table;
  const describe = ({ task, table, shuffleKeys, sortsPartitions }: WriterStage): string =>
    task.kind === "map"
      ? `the mappers of ${table ? original(table) : "an earlier stage"}`
      : `reducers chosen by ${sortsPartitions ? "partition" : `${shuffleKeys} columns`}`;
  return writers.map(describe).sort().join(" and ");
}

function rootOf(operator: Operator): Operator {
  const parent = operator.parents.find(({ task }) => task === operator.task);
  return parent ? rootOf(parent) : operator;
}
