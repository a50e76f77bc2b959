import type { TableInfo } from "../../../model/table.js";
import type { Format } from "../../live/dialect.js";
import { isTransactional, keepsRowsElsewhere, refuseForeignStorage, refuseTable } from "../../live/formats/foreign.js";
import { dataSourceTable, serdeTable } from "./data-source.js";
import { delta } from "./delta.js";
import { hudi } from "./hudi.js";
import { iceberg } from "./iceberg.js";

const TABLE_FORMATS = new Map(Object.entries({ iceberg, delta, hudi }));
const FILE_PROVIDERS = /^(?:hive|parquet|orc|json|csv|text|avro)$/;

export const formatNamed = (provider = ""): Format | undefined =>
  TABLE_FORMATS.get(provider.replace("org.apache.", ""));

/** Whether the table's rows are in the files of its directories. A JDBC table's rows, for example, are not. */
export function isInFiles(table: TableInfo): boolean {
  const provider = table.dataSource?.provider ?? "";
  return !keepsRowsElsewhere(table) && (FILE_PROVIDERS.test(provider) || formatNamed(provider) !== undefined);
}

export function formatOf(table: TableInfo): Format {
  const provider = table.dataSource?.provider ?? "";
  const known = formatNamed(provider);
  if (known) return known;
  refuseForeignStorage(table, (format) => [
    `is stored through ${format}, and Spark does not read it as such by this name.`,
    "Put its catalogue before the name.",
  ]);
  if (!FILE_PROVIDERS.test(provider))
    refuseTable(table, `is stored through ${provider || "an unknown provider"}, which writegate cannot measure.`);
  if (isTransactional(table))
    refuseTable(table, "is transactional, which only Hive can read.", "Point hive.url at Hive.");
  return provider === "hive" ? serdeTable : dataSourceTable;
}
