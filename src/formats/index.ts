import type { TableInfo } from "../cluster/describe.js";
import { CheckError } from "../errors.js";
import { isAllowedClass } from "../script/allow/classes.js";
import type { Allowances } from "../script/statement.js";
import { acid, isTransactional } from "./acid.js";
import { delta } from "./delta.js";
import type { Format, TwinOrder } from "./format.js";
import { hudi } from "./hudi.js";
import { iceberg } from "./iceberg.js";
import { plain } from "./plain.js";

const ON_SPARK = new Map(Object.entries({ iceberg, delta, hudi }));
const FILE_PROVIDERS = /^(?:hive|parquet|orc|json|csv|text|avro)$/;
const FOREIGN = { Iceberg: /iceberg/i, Delta: /\bdelta\b/i, Hudi: /hudi|hoodie/i, Paimon: /paimon/i };

/** For the word after USING. */
export const formatNamed = (provider = ""): Format | undefined => ON_SPARK.get(provider.replace("org.apache.", ""));

/** Whether the files in its directories hold its rows. Those of a JDBC or an HBase table do not. */
export function isInFiles({ properties, inputFormat, spark }: TableInfo): boolean {
  const handler = properties.storage_handler;
  if (/Symlink/.test(inputFormat) || (handler && !FOREIGN.Iceberg.test(handler))) return false;
  return !spark || FILE_PROVIDERS.test(spark.provider) || formatNamed(spark.provider) !== undefined;
}

/** A table of an unknown kind is refused, since its directory could give a wrong count. */
export function formatOf(table: TableInfo): Format {
  const { properties, inputFormat, spark } = table;
  const known = formatNamed(spark?.provider);
  if (known) return known;
  const signs = [
    properties.table_type,
    properties["spark.sql.sources.provider"],
    properties.storage_handler,
    inputFormat,
  ];
  const [foreign] = Object.entries(FOREIGN).find(([, sign]) => signs.some((text) => sign.test(text ?? ""))) ?? [];
  if (foreign && formatNamed(foreign.toLowerCase())) {
    if (!spark)
      refuse(
        table,
        `is stored through ${foreign}, which writegate measures only on Spark.`,
        "Point hive.url at Spark, or waive the job.",
      );
    refuse(
      table,
      `is stored through ${foreign}, and Spark does not read it as such by this name.`,
      "Put its catalogue before the name.",
    );
  }
  if (properties.storage_handler && !foreign)
    refuse(
      table,
      `has a storage handler, ${properties.storage_handler}, which can write outside the scratch database.`,
    );
  const unknown =
    foreign ?? (spark && !FILE_PROVIDERS.test(spark.provider) && (spark.provider || "an unknown provider"));
  if (unknown) refuse(table, `is stored through ${unknown}, which writegate cannot measure.`);
  if (spark && isTransactional(table))
    refuse(table, "is transactional, which only Hive can read.", "Point hive.url at Hive.");
  return isTransactional(table) ? acid : plain;
}

/** Makes an empty table with the same layout. */
export async function createTwin(of: TableInfo, order: TwinOrder): Promise<void> {
  if (of.viewQuery !== undefined) refuse(of, "is a view, and cannot be written.", "Name a table.");
  const format = formatOf(of);
  if (!format.hasMetadata) requireKnownClasses(of, order.allow);
  for (const statement of await format.definition(of, order)) await order.hive.run(statement);
}

function requireKnownClasses(table: TableInfo, allow: Allowances): void {
  if (table.hasSkewDirectories) refuse(table, "is stored as skew directories, which writegate cannot measure.");
  const unknown = [table.serde, table.inputFormat, table.outputFormat].find((name) => !isAllowedClass(name, allow));
  if (unknown)
    refuse(
      table,
      `uses ${unknown}, which is not on the allow-list.`,
      "If it is safe, add it to allow.serdes on the base branch.",
    );
}

function refuse({ name }: TableInfo, cause: string, advice = "Waive the job."): never {
  throw new CheckError("refused", `${name} ${cause} ${advice}`);
}
