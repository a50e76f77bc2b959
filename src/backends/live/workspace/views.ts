import { attempt } from "../../../jobs/attempt.js";
import type { Statement } from "../../../model/statement.js";
import type { TableInfo } from "../../../model/table.js";
import { analyse, parseStatement } from "../../../sql/parse.js";
import { quoteTable } from "../../../sql/quote.js";

/** The query of a CREATE VIEW ... TBLPROPERTIES, for use as a subquery. Undefined if it cannot be used as one. */
export function inlineQuery(createView: string): string | undefined {
  const { tables, properties } = analyse(createView, "default").notes;
  const name = tables.find(({ role }) => role === "write");
  const query = /^\s*AS\b(.*)$/is.exec(createView.slice(properties?.end))?.[1];
  const namesColumns = /^\s*\(/.test(createView.slice(name?.end));
  // Hive allows neither a column list nor a WITH clause in a subquery.
  return namesColumns || /^\s*WITH\b/i.test(query ?? "") ? undefined : query;
}

/** A production view's CREATE statement. Undefined for a table, or an unparsable view, which is read unchanged. */
export function definitionOf({ name, viewQuery, dataSource }: TableInfo): Statement | undefined {
  if (viewQuery === undefined) return undefined;
  const database = dataSource?.viewDatabase ?? name.replace(/\..*/, "");
  return attempt(() => parseStatement(`CREATE VIEW ${quoteTable(name)} AS ${viewQuery}`, database));
}
