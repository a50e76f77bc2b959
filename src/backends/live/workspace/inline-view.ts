import { analyse } from "../../../sql/parse.js";

/** The query of a CREATE VIEW that has TBLPROPERTIES, if it can stand in brackets where the view is read. */
export function inlineQuery(createView: string): string | undefined {
  const { tables, properties } = analyse(createView, "default").notes;
  const name = tables.find(({ role }) => role === "write");
  const query = /^\s*AS\b(.*)$/is.exec(createView.slice(properties?.end))?.[1];
  const namesColumns = /^\s*\(/.test(createView.slice(name?.end));
  // Hive takes neither column names nor a WITH for a subquery.
  return namesColumns || /^\s*WITH\b/i.test(query ?? "") ? undefined : query;
}
