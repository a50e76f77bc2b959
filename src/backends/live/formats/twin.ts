import type { Allowances } from "../../../model/statement.js";
import type { TableInfo } from "../../../model/table.js";
import { isAllowedClass } from "../../../sql/allow/classes.js";
import type { TwinRequest } from "../dialect.js";
import { refuseTable } from "./foreign.js";

/** Makes an empty table with the same layout. */
export async function createTwin(of: TableInfo, order: TwinRequest): Promise<void> {
  if (of.viewQuery !== undefined) refuseTable(of, "is a view, and cannot be written.", "Name a table.");
  const format = order.session.dialect.formatOf(of);
  if (!format.hasMetadata) requireKnownClasses(of, order.allow);
  for (const statement of await format.definition(of, order)) await order.session.run(statement);
}

function requireKnownClasses(table: TableInfo, allow: Allowances): void {
  if (table.hasSkewDirectories) refuseTable(table, "is stored as skew directories, which writegate cannot measure.");
  const unknown = [table.serde, table.inputFormat, table.outputFormat].find((name) => !isAllowedClass(name, allow));
  if (unknown)
    refuseTable(
      table,
      `uses ${unknown}, which is not on the allow-list.`,
      "If it is safe, add it to allow.serdes on the base branch.",
    );
}
