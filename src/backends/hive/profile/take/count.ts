// The one query by which a profile counts values. Only counts leave the cluster, and values that are literals already.
import { grouped } from "../../../../numbers.js";
import { commonestFirst } from "../../../../profile/bands.js";
import type { Band } from "../../../../profile/format.js";
import { isCollection } from "../../../../profile/types.js";
import { quoteString } from "../../../../sql/quote.js";
import type { EngineSession } from "../../../live/dialect.js";

/**
 * Something to count: SQL for a text, among the rows that meet `when`. `names` are the values that may be named in the
 * result. `all` is only for texts that writegate itself has made, such as the outcomes of conditions.
 */
export type Item = { sql: string; when?: string; names?: string[] | "all" };

/** The column of `from` that must name each row's file. */
export const FILE = "wg_file";

const [SKIPPED, NULL] = ["\x02skipped", "\x02null"];
/** A longer value is counted by its digest, which is cheaper to shuffle. */
const LONGEST = 80;

export function asText(sql: string, type = ""): string {
  if (isCollection(type)) return `if(${sql} IS NULL, NULL, cast(hash(${sql}) AS string))`;
  return type === "binary" ? `base64(${sql})` : `cast(${sql} AS string)`;
}

export const asOneText = (texts: string[]): string =>
  texts.length === 1 ? `${texts[0]}` : `concat_ws('\\u0001', ${texts.map((text) => `nvl(${text}, '')`).join(", ")})`;

/** The bands of each item. Values fall in one band if their counts differ by less than half an octave. */
export async function countValues(session: EngineSession, from: string, items: Item[]): Promise<Band[][]> {
  const values = items.map(({ sql, when }) => (when ? `if(${when}, ${sql}, ${quoteString(SKIPPED)})` : sql));
  const isNamed = items.flatMap(({ names = [] }, at) => {
    if (names === "all") return `item = ${at}`;
    return names.length > 0 ? `(item = ${at} AND v IN (${names.map(quoteString).join(", ")}))` : [];
  });
  const name = `CASE WHEN v IS NULL THEN ${quoteString(NULL)} WHEN ${[`v = ${quoteString(SKIPPED)}`, ...isNamed].join(" OR ")} THEN v END`;
  const { rows } = await session.run(`SELECT item, name, count(*), sum(n), avg(files) FROM (
    SELECT item, ${name} AS name, sum(n) AS n, count(*) AS files FROM (
      SELECT item, v, file, count(*) AS n FROM (
        SELECT item, if(length(whole) > ${LONGEST} AND NOT whole RLIKE '^[01]+$', md5(whole), whole) AS v, file
        FROM (SELECT murmur_hash(${FILE}) AS file, array(${values.join(", ")}) AS wg_values FROM ${from}) wg_rows
        LATERAL VIEW posexplode(wg_values) wg_items AS item, whole
      ) exploded GROUP BY item, v, file
    ) by_file GROUP BY item, v
  ) by_value GROUP BY item, name, floor(2 * log2(n))`);
  const byItem = new Map(grouped(rows, ([item]) => `${item}`).map((own) => [Number(own[0]?.[0]), own]));
  return items.map((_, at) => {
    const own = (byItem.get(at) ?? []).filter(([, label]) => label !== SKIPPED);
    return commonestFirst(
      own.map(([, label, count, all, files]): Band => {
        const figures = [Number(count), Number(all), Number(files)] as const;
        return label ? [...figures, label === NULL ? null : label] : [...figures];
      }),
    );
  });
}
