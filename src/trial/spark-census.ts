// Spark has no limit on the files of a task, so the files of a write are counted by a query before it runs.
import { partitionKeys } from "../cluster/describe.js";
import { StatementError } from "../cluster/session.js";
import { numberOf, type Settings, withSettings } from "../cluster/settings.js";
import { formatNamed } from "../formats/index.js";
import { nodesIn } from "../plan/spark-plan.js";
import { quoteIdentifier, quoteString } from "../script/quote.js";
import { type FileBudget, TooManyFiles } from "../writes/budget.js";
import { type Dissected, dissect, MOST_COUNTED, partitionsCounted } from "../writes/census.js";
import type { Execution, WriteStep } from "../writes/writer.js";
import { propertiesIn } from "./ownership.js";
import type { Studied } from "./spark-study.js";

/** `value` is SQL. */
type Key = { name: string; value: string };
type Layout = { keys: Key[]; isDynamic: boolean; shufflesRows: boolean; rowsPerFile?: number };

const UNCOALESCED = { "spark.sql.adaptive.coalescePartitions.enabled": false };
const TASK_COUNTS = [
  "spark.sql.shuffle.partitions",
  "spark.sql.leafNodeDefaultParallelism",
  "spark.sql.files.minPartitionNum",
];

/** Runs the statement, unless it would write more files than are left. `rate` is the share of the rows that it reads. */
export async function runWithinBudget(
  step: WriteStep,
  sql: string,
  { budget, studied, settings, rate }: { budget: FileBudget; studied: Studied; settings: Settings; rate: number },
): Promise<Execution> {
  if (budget.left < 1) throw new TooManyFiles();
  const parts = await dissect(step, sql);
  const layout = parts && layoutOf(step, parts, settings);
  const hasManyTasks = mostTasks(studied, settings) > budget.left;
  if (!parts || !layout) {
    if (hasManyTasks) throw new TooManyFiles();
  } else if (layout.isDynamic || layout.rowsPerFile || hasManyTasks) {
    const isPast = async (): Promise<boolean> => {
      const { rows } = await step.hive.run(`SELECT sum(files) FROM (${filesQuery(parts, layout, "0")}) partitions`);
      return Number(rows[0]?.[0]) > budget.left;
    };
    // This reads only the keys, so it is cheap. It would also shuffle less, so its tasks must not be joined by size.
    const mayBePast = await withSettings(step.hive, settings, UNCOALESCED, isPast).catch((error: unknown) => {
      // The statement's own run then says what is wrong with it.
      if (!(error instanceof StatementError && error.phase === "compile")) throw error;
    });
    if (mayBePast) await requireCounted(step, parts, layout, budget, rate);
  }
  return budget.charge(await step.run(sql));
}

async function requireCounted(
  { hive }: WriteStep,
  parts: Dissected,
  layout: Layout,
  budget: FileBudget,
  rate: number,
): Promise<void> {
  // A row as text is about as large as any format stores it, so files are not taken for smaller than they are.
  const query = filesQuery(parts, layout, "octet_length(cast(struct(*) AS string))");
  const { rows } = await hive.run(`${query} LIMIT ${MOST_COUNTED}`);
  if (rows.reduce((sum, [files]) => sum + Number(files), 0) <= budget.left) return;
  const names = layout.keys.map(({ name }) => name);
  throw new TooManyFiles(partitionsCounted(rows, names, () => 1 / rate));
}

/** Gives each partition's files, bytes and values. */
function filesQuery(
  { before, after, columns }: Dissected,
  { keys, shufflesRows, rowsPerFile }: Layout,
  bytes: string,
): string {
  const query = /^(?:WITH|VALUES|\()/i.test(after) ? `${before} SELECT * FROM (${after}\n) own` : `${before} ${after}`;
  const renamed = columns ? `(${columns.map(({ name }) => quoteIdentifier(name)).join(", ")})` : "";
  const names = keys.map((_, index) => `key${index}`);
  const values = keys.map(({ value }, index) => `cast(${value} AS string) AS ${names[index]}`);
  const selected = [`${shufflesRows ? "0" : "spark_partition_id()"} AS task`, `${bytes} AS bytes`, ...values];
  const byTask = `SELECT ${[rowsPerFile ? `ceil(count(*) / ${rowsPerFile}) AS files` : "1 AS files", "sum(bytes) AS bytes", ...names].join(", ")}
    FROM (SELECT ${selected.join(", ")} FROM (${query}\n) written${renamed}) tagged GROUP BY ${["task", ...names].join(", ")}`;
  return `SELECT ${["sum(files) AS files", "sum(bytes) AS bytes", ...names].join(", ")} FROM (${byTask}) tasks
    ${names.length > 0 ? `GROUP BY ${names.join(", ")}` : ""}`;
}

function layoutOf({ statement }: WriteStep, { twin, create = "", fixed }: Dissected, settings: Settings): Layout {
  const declared = /\bPARTITIONED\s+BY\s*\(((?:[^()]|\([^()]*\))*)\)/i
    .exec(create)?.[1]
    ?.match(/(?:[^,(]|\([^)]*\))+/g);
  const terms = twin
    ? partitionKeys(twin).map(({ name }, index) => ({
        name,
        expression: twin.spark?.transforms[index]?.expression ?? name,
      }))
    : (declared ?? []).map((text) => ({
        name: text.replace(/\W+/g, " ").trim().replaceAll(" ", "_"),
        expression: text.trim(),
      }));
  const keys = terms.flatMap(({ name, expression }) => {
    const value = name in fixed ? quoteString(fixed[name] ?? "") : keyValue(expression);
    return value ? { name, value } : [];
  });
  const format = formatNamed(twin?.spark?.provider ?? (statement.form === "create-table" ? statement.provider : ""));
  const own = Number(twin?.serdeProperties.maxRecordsPerFile ?? /maxRecordsPerFile\W+(\d+)/i.exec(create)?.[1]);
  const rowsPerFile = own || numberOf(settings, "spark.sql.files.maxRecordsPerFile");
  return {
    keys,
    isDynamic: keys.some(({ name }) => !(name in fixed)),
    shufflesRows:
      !!format?.shufflesRows?.(twin?.properties ?? propertiesIn(statement), settings) &&
      (keys.length > 0 || format.name !== "Iceberg"),
    rowsPerFile: rowsPerFile > 0 && (!format || format.name === "Delta") ? rowsPerFile : undefined,
  };
}

/** SQL with about as many values as a partition column or transform. Leaving one out only lowers the count. */
function keyValue(expression: string): string | undefined {
  const [, kind = "", list = ""] = /^(\w+)\s*\((.*)\)$/s.exec(expression) ?? [];
  if (!kind) return quoteIdentifier(expression.replaceAll("`", ""));
  const [column, count] = [/[a-z_]\w*/i.exec(list)?.[0] ?? "", /\b\d+\b/.exec(list)?.[0]];
  const unit = /^(year|month|day|hour)s?$/i.exec(kind)?.[1];
  if (unit) return `date_trunc('${unit}', ${quoteIdentifier(column)})`;
  return /^bucket$/i.test(kind) ? `pmod(hash(${quoteIdentifier(column)}), ${count})` : undefined;
}

/** The most tasks that any stage of the plan is likely to have. */
function mostTasks({ query, bytes, hasShuffle }: Studied, settings: Settings): number {
  const asked = (query ? nodesIn(query) : []).flatMap(({ kind, text }) =>
    /^(?:Repartition|Rebalance|Range)/.test(kind) ? Number(/(\d+)(?:, true|, false|\)\))?$/.exec(text)?.[1] ?? 0) : [],
  );
  const configured = TASK_COUNTS.slice(hasShuffle ? 0 : 1).map((key) => numberOf(settings, key) || 0);
  return Math.max(
    bytes / (numberOf(settings, "spark.sql.files.maxPartitionBytes") || 2 ** 27),
    ...asked,
    ...configured,
  );
}
