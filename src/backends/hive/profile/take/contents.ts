// Records what one typical partition of a table holds, in one scan of it and a look at its first rows.
import { type DataFile, totalBytes } from "../../../../model/files.js";
import { coarsened, rowsOf } from "../../../../profile/bands.js";
import type { Band, Contents } from "../../../../profile/format.js";
import { shapeOf } from "../../../../profile/shape.js";
import { type Field, fieldsOf, isCollection, nameOf } from "../../../../profile/types.js";
import { inPartitions, partitionClause } from "../../../../sql/partitions.js";
import { quoteIdentifier, quoteTable } from "../../../../sql/quote.js";
import { describeCreated } from "../../../live/catalogue.js";
import type { EngineSession } from "../../../live/dialect.js";
import { render, type Source } from "../../plan/expression.js";
import { type Filter, filterText, inRows, namesOf, type Reading } from "../reading.js";
import { distinctBy, isOver, type Term, textOf } from "../terms.js";
import { asOneText, asText, countValues, FILE, type Item } from "./count.js";
import type { LiveTable } from "./tables.js";

/** A reading, with the literals of its job. */
export type Need = Reading & { literals: string[] };

const FIRST_ROWS = 5000;
const FILE_SIZES = 16;
/** The bands of all of a table's columns, and those of one key. They keep a table's profile to about 50 KB. */
const MOST_BANDS = { columns: 900, key: 40 };
const MOST_OUTCOMES = 64;

/** The sets of terms whose values have to be counted together. */
export function tuplesOf(reading: Reading): Term[][] {
  const { keys, unit, spread } = reading;
  const tuples = [keys, unit ?? [], unit || spread.length === 0 ? [] : [...keys, ...spread]].map((terms) =>
    inRows(reading, terms),
  );
  const alone = tuples.flat().flatMap((term) => (term.plain ? [] : [[term]]));
  return [...tuples, ...alone].filter(({ length }) => length > 0);
}

export const tupleSql = (terms: Term[], aliasOf?: (source: Source) => string): string =>
  asOneText(terms.map(({ expression, plain }) => asText(render(expression, aliasOf), plain?.type)));

export function filterSql({ conditions, alternatives }: Filter): string {
  const sql = (indexes: number[]): string =>
    indexes.map((at) => `(${render((conditions[at] as Term).expression)})`).join(" AND ");
  return `(${alternatives.map((indexes) => sql(indexes) || "true").join(" OR ")})`;
}

export const keyBands = (bands: Band[]): Band[] => coarsened(bands, MOST_BANDS.key);

/** `needs` are the readings whose source is this table, and `filters` all the filters on it, joins' too. */
export async function contentsOf(
  session: EngineSession,
  { info, real, shown }: LiveTable,
  typical: { partition: number; files: DataFile[] },
  { needs, filters }: { needs: Need[]; filters: Filter[] },
): Promise<Contents> {
  const values = real[typical.partition] ?? [];
  const partition = `${quoteTable(info.name)} WHERE ${inPartitions(info.partitionColumns, [values])}`;
  const fields = fieldsOf(info.columns);
  const files = typical.files.filter(({ bytes }) => bytes > 0).length;
  const keys = distinctBy(needs.flatMap(keysOf), ({ of, where }) => JSON.stringify([of, where])).sort((a, b) =>
    `${a.of} ${a.where}` < `${b.of} ${b.where}` ? -1 : 1,
  );
  const conditionsOf = ({ conditions, source }: Filter): string[] => conditions.map((term) => textOf(term, source));
  const counted = distinctBy(filters, (one) => `${conditionsOf(one)}`)
    .filter(({ conditions }) => conditions.length > 0)
    .sort((a, b) => (`${conditionsOf(a)}` < `${conditionsOf(b)}` ? -1 : 1));
  const items: Item[] = [
    ...fields.map((field) => ({ sql: asText(sqlOf(field), field.type) })),
    ...keys.map(({ item }) => item),
    ...counted.map(({ conditions }): Item => {
      return {
        sql: `concat(${conditions.map(({ expression }) => `if(${render(expression)}, '1', '0')`).join(", ")})`,
        names: "all",
      };
    }),
  ];
  const found = await countValues(
    session,
    `(SELECT *, INPUT__FILE__NAME AS ${FILE} FROM ${partition}) wg_source`,
    items,
  );
  const [ofFields, ofKeys, ofFilters] = [found.splice(0, fields.length), found.splice(0, keys.length), found];

  const selected = fields.map((field) => (isCollection(field.type) ? sqlOf(field) : asText(sqlOf(field), field.type)));
  const { rows: first } = await session.run(`SELECT ${selected.join(", ")} FROM ${partition} LIMIT ${FIRST_ROWS}`);
  const columns = fields.map((field, at) => {
    const shape = shapeOf(
      field.type,
      first.flatMap((row) => row[at] ?? []),
    );
    return [nameOf(field), { shape, bands: coarsened(ofFields[at] ?? [], MOST_BANDS.columns / fields.length) }];
  });
  const { properties } = await describeCreated(session, info.name, partitionClause(info.partitionColumns, values));
  const sizes = typical.files.map(({ bytes }) => bytes).sort((a, b) => a - b);
  const ranks = Math.min(FILE_SIZES, sizes.length);
  return {
    partition: shown[typical.partition] ?? [],
    rows: rowsOf(ofFields[0] ?? []),
    bytes: totalBytes(typical.files),
    files,
    fileSizes: Array.from({ length: ranks }, (_, at) => sizes[Math.floor(((at + 0.5) * sizes.length) / ranks)] ?? 0),
    extension: /\.(?:gz|deflate|snappy|lz4|lzo|zst|bz2)$/.exec(typical.files[0]?.path ?? "")?.[0],
    statistics: {
      rows: Number(properties.numRows) > 0 ? Number(properties.numRows) : undefined,
      rawBytes: Number(properties.rawDataSize) > 0 ? Number(properties.rawDataSize) : undefined,
      columns: info.columns
        .map(({ name }) => name)
        .filter((name) => properties.COLUMN_STATS_ACCURATE?.replaceAll("\\", "").includes(`"${name}":"true"`)),
    },
    columns: Object.fromEntries(columns),
    keys: keys
      .map(({ of, where }, at) => ({ of, where, files, bands: keyBands(ofKeys[at] ?? []) }))
      .filter(({ bands }) => bands.length > 0),
    filters: counted.map((filter, at) => ({
      conditions: conditionsOf(filter),
      rows: Object.fromEntries(
        (ofFilters[at] ?? []).slice(0, MOST_OUTCOMES).map(([, rows, , outcome]) => [outcome, rows]),
      ),
    })),
    joins: [],
  };
}

const sqlOf = ({ path }: Field): string => path.map(quoteIdentifier).join(".");

/** Each tuple is counted under the job's filter, and also without it, for a change that drops the filter. */
function keysOf(need: Need): { of: string[]; where: string; item: Item }[] {
  const { filter, literals, keys } = need;
  const own = tuplesOf(need).filter((terms) => terms.every((term) => isOver(term, [filter.source])));
  return own.flatMap((terms) => {
    const [first, second] = terms;
    const names = !second && keys.some((key) => key === first) ? literals : [];
    const key = { of: namesOf(terms, filter.source), where: "", item: { sql: tupleSql(terms), names } };
    const isAColumn = !second && first?.plain && names.length === 0;
    const filtered = { ...key, where: filterText(filter), item: { ...key.item, when: filterSql(filter) } };
    return [...(isAColumn ? [] : [key]), ...(filtered.where ? [filtered] : [])];
  });
}
