// Makes up the miniatures of one script, and lays tables of the replica over them.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { MADE_UP } from "../../../../estimate/constants.js";
import type { SampledStratum } from "../../../../estimate/sampling-rates.js";
import { allColumns, type Column } from "../../../../model/table.js";
import { total } from "../../../../numbers.js";
import { chanceFrom } from "../../../../profile/chance.js";
import { quoteString, quoteTable } from "../../../../sql/quote.js";
import type { EngineSession } from "../../../live/dialect.js";
import { columnList, propertyList } from "../../../live/formats/ddl.js";
import type { MethodOptions } from "../../../live/method/method.js";
import type { Miniature } from "../../miniature/store.js";
import { render, type Source, sourcesOf } from "../../plan/expression.js";
import { reducersFor, type Slots } from "../../tasks/engine.js";
import { executionEngine } from "../../tasks/index.js";
import type { Reading } from "../reading.js";
import type { Recorded } from "../recorded.js";
import type { Replica } from "../replica.js";
import { slotsOf } from "../terms.js";
import { type Evaluate, type Row, tanglesOf } from "./candidates.js";
import { type MadeUpTable, makeRows } from "./rows.js";

type Context = Pick<MethodOptions, "parallelism" | "attempt"> & { replica: Replica; recorded: Recorded };

const ROW_GROUP_BYTES = 2 ** 27;
const DATABASE = "writegate_made_up";
const JSON_SERDE = "org.apache.hadoop.hive.serde2.JsonSerDe";

/** One miniature for each of `sources`, in their order. */
export async function makeUpMiniatures(readings: Reading[], sources: Source[], context: Context): Promise<Miniature[]> {
  const { replica, recorded, parallelism, attempt } = context;
  const tables = new Map<Source, MadeUpTable>(
    sources.map((source) => {
      const mappers = mappersWithRows(source, parallelism);
      const files = Array.from({ length: Math.min(mappers, MADE_UP.mostTasks) }, (): Row[] => []);
      return [source, { files, mappers, joinKeys: new Map() }];
    }),
  );
  const tableOf = (source: Source): MadeUpTable => tables.get(source) as MadeUpTable;
  const strata = new Map<Source, SampledStratum[]>();
  const chance = chanceFrom(1);
  for (const reading of readings) {
    const { filter } = reading;
    const { source } = filter;
    const tangles = await tanglesOf(reading, recorded, evaluatorIn(replica), chance);
    const reducers = Math.min(MADE_UP.mostTasks, reducersFor(source.estimate.bytes, source.settings));
    const writers = Math.max(tableOf(source).files.length, reducers);
    const workshop = { tangles, filter, recorded, chance, tableOf };
    strata.set(source, makeRows(reading, workshop, { writers, boost: attempt.boost }));
  }
  const miniatures: Miniature[] = [];
  for (const [source, table] of tables) miniatures.push(await store(source, table, strata.get(source) ?? [], replica));
  return miniatures;
}

/** Parquet is cut at any byte, but only the split that holds the middle of a row group gets its rows. */
function mappersWithRows({ scan, settings, table }: Source, slots: Slots): number {
  const { likely } = executionEngine(settings).countMappers(scan, settings, slots);
  const groupBytes = Number(table.properties["parquet.block.size"]) || ROW_GROUP_BYTES;
  const rowGroups = total(scan.sizes.map((bytes) => Math.ceil(bytes / groupBytes)));
  return Math.max(1, /Parquet/.test(table.inputFormat) ? Math.min(likely, rowGroups) : likely);
}

/** Gives a function that turns a row's fields of one source into nested JSON. */
function nesterOf(source: Source): (row: Row) => object {
  const slots = slotsOf(source);
  return (row) => {
    const root = Object.create(null);
    for (const { id, path } of slots) {
      let place = root;
      for (const name of path.slice(0, -1)) {
        place[name] ??= Object.create(null);
        place = place[name];
      }
      place[path.at(-1) ?? ""] = row[id];
    }
    return root;
  };
}

/** Writes each list of rows as a file, and creates a table over them. */
async function tableOver(
  files: object[][],
  columns: Column[],
  replica: Replica,
): Promise<{ name: string; sizes: number[] }> {
  const folder = replica.newFolder();
  const sizes = files.map((rows, at) => {
    const text = rows.map((row) => `${JSON.stringify(row)}\n`).join("");
    writeFileSync(join(folder, `${at}.json`), text);
    return Buffer.byteLength(text);
  });
  const name = `${DATABASE}.rows_${/\d+$/.exec(folder)}`;
  const location = quoteString(decodeURI(pathToFileURL(folder).href));
  await replica.run(
    `CREATE DATABASE IF NOT EXISTS ${DATABASE}`,
    `CREATE EXTERNAL TABLE ${quoteTable(name)} (${columnList(columns)}) ROW FORMAT SERDE '${JSON_SERDE}' LOCATION ${location}`,
  );
  return { name, sizes };
}

async function store(
  source: Source,
  { files, mappers }: MadeUpTable,
  strata: SampledStratum[],
  replica: Replica,
): Promise<Miniature> {
  const nested = nesterOf(source);
  const filled = files.filter(({ length }) => length > 0).map((rows) => rows.map(nested));
  const { name, sizes } = await tableOver(filled, allColumns(source.table), replica);
  // The miniature gets production's statistics, or the optimizer would plan for a small table.
  const { rows, bytes } = source.estimate;
  const statistics = { numRows: Math.max(1, rows), rawDataSize: Math.max(1, bytes) };
  await replica.run(`ALTER TABLE ${quoteTable(name)} UPDATE STATISTICS SET (${propertyList(statistics)})`);
  const made = { version: 1 as const, builtAt: Date.now(), columns: source.columns, units: 0, byGroup: false };
  const counts = { rows: total(files.map(({ length }) => length)), mapperShare: files.length / mappers };
  return { ...made, ...counts, name, strata, sizes, keepsMappers: true };
}

/** Each source is one struct of the table of candidates, so an expression needs no other change than its aliases. */
const evaluatorIn =
  (replica: Replica): Evaluate =>
  async (rows, terms) => {
    const sources = [...new Set(terms.flatMap(({ expression }) => sourcesOf(expression)))];
    const aliasOf = ({ id }: Source): string => `source${id}`;
    const structOf = ({ table }: Source): string =>
      `struct<${allColumns(table).map(({ name, type }) => `${name}:${type}`)}>`;
    const columns = [
      { name: "place", type: "int" },
      ...sources.map((one) => ({ name: aliasOf(one), type: structOf(one) })),
    ];
    const nesters = sources.map((source) => [aliasOf(source), nesterOf(source)] as const);
    const json = rows.map((row, place) => ({
      place,
      ...Object.fromEntries(nesters.map(([name, nested]) => [name, nested(row)])),
    }));
    const { name } = await tableOver([json], columns, replica);
    const selected = terms.map(({ expression }) => `cast(${render(expression, aliasOf)} AS string)`);
    const zone = sources[0]?.settings["hive.local.time.zone"];
    const found = await replica.cluster.sessions.inScratch(async (session: EngineSession) => {
      if (zone) await session.run(`SET hive.local.time.zone=${zone}`);
      return (await session.run(`SELECT place, ${selected.join(", ")} FROM ${quoteTable(name)}`)).rows;
    });
    return found.sort(([a], [b]) => Number(a) - Number(b)).map(([, ...results]) => results);
  };
