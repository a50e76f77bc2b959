// Refuses tables whose data is not simply the files in their directory, unless the engine has a `Format` for them.

import { CheckError } from "../../../errors.js";
import type { TableInfo } from "../../../model/table.js";

const TABLE_FORMATS = { Iceberg: /iceberg/i, Delta: /\bdelta\b/i, Hudi: /hudi|hoodie/i, Paimon: /paimon/i };

/**
 * Throws if the table has a table format or a storage handler. For a format that writegate can measure in other
 * circumstances, `explain` gives the cause and the advice to show.
 */
export function refuseForeignStorage(table: TableInfo, explain: (format: string) => [string, string]): void {
  const { table_type: type, "spark.sql.sources.provider": provider, storage_handler: handler } = table.properties;
  const signs = [type, provider, handler, table.inputFormat];
  const [format] = Object.entries(TABLE_FORMATS).find(([, sign]) => signs.some((text) => sign.test(text ?? ""))) ?? [];
  if (format === "Paimon") refuseTable(table, `is stored through ${format}, which writegate cannot measure.`);
  if (format) refuseTable(table, ...explain(format));
  if (handler) refuseTable(table, `has a storage handler, ${handler}, which can write outside the scratch database.`);
}

/** Whether the table's rows lie outside its directory, as those of an HBase table or a symlink table do. */
export function keepsRowsElsewhere({ properties: { storage_handler: handler }, inputFormat }: TableInfo): boolean {
  return /Symlink/.test(inputFormat) || (!!handler && !TABLE_FORMATS.Iceberg.test(handler));
}

export const isTransactional = (table: TableInfo): boolean => table.properties.transactional?.toLowerCase() === "true";

export function refuseTable({ name }: TableInfo, cause: string, advice = "Waive the job."): never {
  throw new CheckError("refused", `${name} ${cause} ${advice}`);
}
