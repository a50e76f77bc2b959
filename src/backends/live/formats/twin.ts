import type { Allowances } from "../../../model/statement.js";
import type { TableInfo } from "../../../model/table.js";
import { isAllowedClass } from "../../../sql/allow/classes.js";
import type { TwinRequest } from "../dialect.js";
import { refuseTable } from "./foreign.js";

/** Creates an empty scratch table with the same columns, partitioning and storage as the table `of`. */
export async function createTwin(of: TableInfo, request: TwinRequest): Promise<void> {
  if (of.viewQuery !== undefined) refuseTable(of, "is a view, and cannot be written.", "Name a table.");
  const format = request.session.dialect.formatOf(of);
  if (!format.hasMetadata) requireKnownClasses(of, request.allow);
  for (const statement of await format.definition(of, request)) await request.session.run(statement);
}

function requireKnownClasses(table: TableInfo, allow: Allowances): void {
  if (table.hasSkewDirectories) refuseTable(table, "is stored as skew directories, which writegate cannot measure.");
  const unknown = [table.serde, table.inputFormat, table.outputFormat].find((name) => !isAllowedClass(name, allow));
  const advice = "If it is safe, add it to allow.serdes on the base branch.";
  if (unknown) refuseTable(table, `uses ${unknown}, which is not on the allow-list.`, advice);
}
