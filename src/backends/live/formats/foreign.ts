// Tables whose directories cannot be taken for their data. Each is refused, unless its engine has a format for it.

import { CheckError } from "../../../errors.js";
import type { TableInfo } from "../../../model/table.js";

const TABLE_FORMATS = { Iceberg: /iceberg/i, Delta: /\bdelta\b/i, Hudi: /hudi|hoodie/i, Paimon: /paimon/i };

/** Throws if the metastore shows a table format or a storage handler. `explain` words the refusal of a measurable format. */
export function refuseForeignStorage(
  table: TableInfo,
  explain: (format: string) => [cause: string, advice: string],
): void {
  const { properties, inputFormat } = table;
  const signs = [
    properties.table_type,
    properties["spark.sql.sources.provider"],
    properties.storage_handler,
    inputFormat,
  ];
  const [format] = Object.entries(TABLE_FORMATS).find(([, sign]) => signs.some((text) => sign.test(text ?? ""))) ?? [];
  if (format === "Paimon") refuseTable(table, `is stored through ${format}, which writegate cannot measure.`);
  if (format) refuseTable(table, ...explain(format));
  if (properties.storage_handler)
    refuseTable(
      table,
      `has a storage handler, ${properties.storage_handler}, which can write outside the scratch database.`,
    );
}

/** Whether its rows are elsewhere than in its directories, as those of an HBase table or a list of links are. */
export function keepsRowsElsewhere({ properties: { storage_handler: handler }, inputFormat }: TableInfo): boolean {
  return /Symlink/.test(inputFormat) || (!!handler && !TABLE_FORMATS.Iceberg.test(handler));
}

export const isTransactional = (table: TableInfo): boolean => table.properties.transactional?.toLowerCase() === "true";

export function refuseTable({ name }: TableInfo, cause: string, advice = "Waive the job."): never {
  throw new CheckError("refused", `${name} ${cause} ${advice}`);
}
