// How a write on Spark parts its rows into files. A CTAS has no table yet, so its text is read.

import { numberOf, type Settings } from "../../../model/settings.js";
import { partitionKeys } from "../../../model/table.js";
import { quoteIdentifier, quoteString } from "../../../sql/quote.js";
import type { SplitInsert } from "../../live/method/count-files.js";
import type { WriteStep } from "../../live/method/method.js";
import { propertiesIn } from "../../live/workspace/ownership.js";
import { formatNamed, formatOf } from "../formats/index.js";

/** `value` is SQL. */
type Key = { name: string; value: string };
export type Layout = { keys: Key[]; isDynamic: boolean; shufflesRows: boolean; rowsPerFile?: number };

export function layoutOf(
  { statement }: WriteStep,
  { twin, create = "", fixed }: SplitInsert,
  settings: Settings,
): Layout {
  const declared = /\bPARTITIONED\s+BY\s*\(((?:[^()]|\([^()]*\))*)\)/i
    .exec(create)?.[1]
    ?.match(/(?:[^,(]|\([^)]*\))+/g);
  const terms = twin
    ? partitionKeys(twin).map(({ name }, index) => ({
        name,
        expression: twin.dataSource?.transforms[index]?.expression ?? name,
      }))
    : (declared ?? []).map((text) => ({
        name: text.replace(/\W+/g, " ").trim().replaceAll(" ", "_"),
        expression: text.trim(),
      }));
  const keys = terms.flatMap(({ name, expression }) => {
    const value = name in fixed ? quoteString(fixed[name] ?? "") : keyValue(expression);
    return value ? { name, value } : [];
  });
  const format = formatNamed(
    twin?.dataSource?.provider ?? (statement.form === "create-table" ? statement.provider : ""),
  );
  const declaredLimit =
    Number(/maxRecordsPerFile\W+(\d+)/i.exec(create)?.[1]) || numberOf(settings, "spark.sql.files.maxRecordsPerFile");
  return {
    keys,
    isDynamic: keys.some(({ name }) => !(name in fixed)),
    shufflesRows: !!format?.shufflesRows?.(twin?.properties ?? propertiesIn(statement), settings, terms.length > 0),
    rowsPerFile: twin ? formatOf(twin).fileLimit?.(twin, settings).rows : (!format && declaredLimit) || undefined,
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
