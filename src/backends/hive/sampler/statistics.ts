import type { Projection } from "../../../estimate/stratified.js";
import type { TableInfo } from "../../../model/table.js";
import { partitionClause } from "../../../sql/partitions.js";
import { quoteIdentifier, quoteTable } from "../../../sql/quote.js";
import { describeCreated } from "../../live/catalogue.js";
import type { EngineSession } from "../../live/dialect.js";
import { propertyList } from "../../live/formats/ddl.js";

const MOST_PARTITIONS = 30;
const MOST_COLUMNS = 50;

/** Scales a twin's statistics up to production's size, since they steer the plans of later statements. */
export async function scaleStatistics(
  session: EngineSession,
  twin: TableInfo,
  { partitions }: Projection,
): Promise<void> {
  const grown = partitions
    .filter(({ rows, sampleRows }) => sampleRows > 0 && rows > sampleRows)
    .sort((a, b) => b.rows - a.rows);
  for (const { values, rows, sampleRows } of grown.slice(0, MOST_PARTITIONS)) {
    const partition = partitionClause(twin.partitionColumns, values);
    const { properties } = await describeCreated(session, twin.name, partition);
    const grow = (key: string): number =>
      Math.round(Number(properties[key]) * (1 + (rows - sampleRows) / Number(properties.numRows)));
    if (!(Number(properties.numRows) > 0)) continue;
    const table = `${quoteTable(twin.name)}${partition}`;
    const columns = partition ? [] : await distinctCounts(session, twin, Number(properties.numRows), rows / sampleRows);
    const sizes = { numRows: grow("numRows"), rawDataSize: grow("rawDataSize") };
    const update = `ALTER TABLE ${table} UPDATE STATISTICS`;
    await session.run(`${update} SET (${propertyList(sizes)})`);
    for (const { name, statistics } of columns)
      await session.run(`${update} FOR COLUMN ${quoteIdentifier(name)} SET (${propertyList(statistics)})`);
  }
}

/**
 * Scales up column statistics by a heuristic. With d distinct values in n sampled rows, production is given d * scale ^
 * min(1, 1.2 * d / n). A column with d at most n / 10 is taken to show all of its values already.
 */
async function distinctCounts(session: EngineSession, twin: TableInfo, sampleRows: number, scale: number) {
  const columns: { name: string; statistics: Record<string, string | number> }[] = [];
  for (const { name } of twin.columns.slice(0, MOST_COLUMNS)) {
    const { rows } = await session.run(`DESCRIBE FORMATTED ${quoteTable(twin.name)} ${quoteIdentifier(name)}`);
    const known = new Map(rows.map(([key, value]) => [key?.trim(), value?.trim() ?? ""]));
    const distinct = Number(known.get("distinct_count"));
    if (!(distinct > sampleRows / 10)) continue;
    const kept = { lowValue: "min", highValue: "max", avgColLen: "avg_col_len", maxColLen: "max_col_len" };
    const others = Object.entries(kept).flatMap(([key, label]) => (known.get(label) ? [[key, known.get(label)]] : []));
    const numNulls = Math.round(Number(known.get("num_nulls")) * scale);
    const numDVs = Math.round(distinct * scale ** Math.min(1, (1.2 * distinct) / sampleRows));
    columns.push({ name, statistics: { ...Object.fromEntries(others), numNulls, numDVs } });
  }
  return columns;
}
