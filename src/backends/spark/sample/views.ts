import { UNIFORM } from "../../../estimate/constants.js";
import type { SampledPartition } from "../../../estimate/uniform.js";
import type { TableName } from "../../../model/statement.js";
import { allColumns, type TableInfo } from "../../../model/table.js";
import { measuredFiles, type NewFiles } from "../../../model/writes.js";
import { quoteIdentifier, quoteTable } from "../../../sql/quote.js";
import { describeCreated } from "../../live/catalogue.js";
import type { Session } from "../../live/dialect.js";
import { propertyList } from "../../live/formats/ddl.js";
import type { WriteStep } from "../../live/method/method.js";
import type { SparkNode } from "../plan/plan.js";
import type { SamplingUnits } from "./design.js";

const STEPS = 10_000;
const PROBED_ROWS = 100_000;

const hashOf = (columns: string[]): string =>
  `xxhash64(${columns.map((column) => `cast(${quoteIdentifier(column)} AS string)`).join(", ")})`;

/** A view for each source. A filter by hash keeps every scan task, where a copy or a range would lose most. */
export async function sampleViews(
  step: WriteStep,
  units: SamplingUnits,
  rate: number,
  marks: Record<string, string>,
): Promise<Map<TableName, TableName>> {
  const views = new Map<TableName, TableName>();
  for (const [table, unit] of units) {
    const all = allColumns(await describeCreated(step.session, table)).filter(({ type }) => !type.includes("map<"));
    const hash =
      unit.length > 0 ? hashOf(unit) : `xxhash64(${all.map(({ name }) => quoteIdentifier(name)).join(", ")})`;
    const view = step.newName(table);
    await step.session.run(`CREATE VIEW ${quoteTable(view)} TBLPROPERTIES (${propertyList(marks)})
      AS SELECT * FROM ${quoteTable(table)} WHERE pmod(${hash}, ${STEPS}) < ${Math.round(rate * STEPS)}`);
    views.set(table, view);
  }
  return views;
}

/** Whether each scan of these sources lies under its view's filter. One that does not would be scaled up in full. */
export function readsOnlySamples(node: SparkNode, units: SamplingUnits, isFiltered = false): boolean {
  if (node.scan) return isFiltered || !units.has(node.scan.table);
  const filters = node.kind === "Filter" && node.text.includes("pmod(xxhash64(");
  return node.children.every((child) =>
    readsOnlySamples(child, units, filters || (isFiltered && node.children.length === 1)),
  );
}

/** Whether the first rows of each source have many units, and none so heavy that picking it would sway the sample. */
export async function unitsAreEven(session: Session, units: SamplingUnits): Promise<boolean> {
  for (const [table, unit] of units) {
    if (unit.length === 0) continue;
    const first = `SELECT ${hashOf(unit)} AS unit FROM ${quoteTable(table)} LIMIT ${PROBED_ROWS}`;
    const { rows } = await session.run(
      `SELECT count(*), max(n) / sum(n) FROM (SELECT count(*) AS n FROM (${first}) GROUP BY unit)`,
    );
    const [count, heaviest] = (rows[0] ?? []).map(Number);
    if (!(Number(count) >= UNIFORM.minUnits && Number(heaviest) <= UNIFORM.maxUnitShare)) return false;
  }
  return true;
}

/** The partitions, with the rows in each of their files. */
export async function withRowCounts(
  session: Session,
  twin: TableInfo,
  partitions: NewFiles[],
): Promise<SampledPartition[]> {
  const { rows } = await session.run(
    `SELECT file, count(*) FROM (SELECT input_file_name() AS file FROM ${quoteTable(twin.name)}) GROUP BY file`,
  );
  const counts = new Map<string, number>();
  for (const [url, count] of rows) {
    const names = decodeURIComponent(url ?? "").split("/");
    // A plain table has the same name in each partition. A format's names are unique, and its directories its own.
    for (const depth of [0, twin.partitionColumns.length]) counts.set(names.slice(-depth - 1).join("/"), Number(count));
  }
  const rowsOf = (path: string): number => counts.get(path) ?? counts.get(path.replace(/^.*\//, "")) ?? 0;
  return partitions.map(measuredFiles).map((partition) => ({ ...partition, rows: partition.paths.map(rowsOf) }));
}
