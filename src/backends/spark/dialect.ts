import { CheckError } from "../../errors.js";
import { isOn } from "../../model/settings.js";
import { quoteIdentifier, quoteTable } from "../../sql/quote.js";
import { rowsIfFound } from "../live/catalogue.js";
import type { Dialect, RewritePass } from "../live/dialect.js";
import { wrongEngineProblem } from "../live/foreign-script.js";
import { plain } from "../live/formats/plain.js";
import { whyUnsafeOnSpark } from "./declared-writes.js";
import { parseSparkDescription } from "./describe.js";
import { SparkFiles } from "./files.js";
import { hudi, isHudiViewOf } from "./formats/hudi.js";
import { formatNamed, formatOf } from "./formats/index.js";
import { AT_LAUNCH, parallelismOf } from "./launch.js";

const SHARED_SESSION = "spark.sql.hive.thriftServer.singleSession";

export const sparkDialect: Dialect = {
  name: "Spark",
  whyForeign: ({ clients }) =>
    clients?.includes("hive")
      ? wrongEngineProblem("Hive", "It runs on Hive, whose files Spark's would not predict.")
      : undefined,
  whyUnsafe: whyUnsafeOnSpark,
  ownFileSystem: (open) => new SparkFiles(open),
  doctor: {
    engine: (version) => `Spark ${version}`,
    settings: () => ({ status: "ok", detail: "Spark has no whitelist." }),
    rights: async () => ({
      status: "warn",
      detail:
        "Spark cannot say what the account may write. Run its Thrift server as a user that can write only to scratch.",
    }),
  },

  async readSettings(session) {
    // `SET -v` lists Spark SQL's own keys with their defaults, and `SET` adds every other key that has been set.
    const rows = [...(await session.run("SET -v")).rows, ...(await session.run("SET")).rows];
    const known = rows.filter(([, value]) => !/^<(?:undefined|value of .*)>$/.test(value ?? ""));
    return Object.fromEntries(known.map(([key, value]) => [key, value]));
  },
  spellSetting(key) {
    const spelling = key.includes("-") ? quoteIdentifier(key) : key;
    return { toSet: spelling, toRead: spelling };
  },
  knowsUnlisted: (key) => key.startsWith("spark."),
  queueSettings: [],
  requireUsable(server) {
    const cause = `With ${SHARED_SESSION}, a job's settings would reach every user.`;
    if (isOn(server, SHARED_SESSION)) throw new CheckError("config", `${cause} Use a Thrift server without it.`);
  },
  isFixedAtLaunch: (key) => AT_LAUNCH.test(key),
  parallelismOf,
  runOwnQuery: (_, work) => work(),
  quickMetadata: () => ({}),

  readTable: async (session, name, rows) =>
    parseSparkDescription(name, rows, (await rowsIfFound(session, `SHOW TBLPROPERTIES ${quoteTable(name)}`)) ?? []),
  readDatabaseLocations: (rows) => rows.flatMap(([label, value]) => (label === "Location" && value) || []),
  tableNameColumn: 1,
  unlistedLocations: () => [],
  otherCatalogues: (server) =>
    Object.keys(server).flatMap((key) => /^spark\.sql\.catalog\.(?!spark_catalog$)(\w+)$/.exec(key)?.[1] ?? []),
  // Spark's session catalogue lists such an Iceberg table as a Hive table, and cannot read it.
  needsOwnCatalogue: ({ dataSource, properties }) =>
    dataSource?.provider === "hive" && /^iceberg$/i.test(properties.table_type ?? ""),

  formatOf,
  formatNamed,
  twinProperties: Object.keys(hudi.twinProperties ?? {}),
  isAliasOf: isHudiViewOf,
  externalNeedsLocation: true,
  managedProperties: {},
  purgesByDefault: () => undefined,
  dropWithFiles: (table) => (formatNamed(table.dataSource?.provider) ?? plain).drop(table),
  insertMayRewriteFiles: true,
  async copyRows(session, { name, partitionColumns }, query) {
    const keys = partitionColumns.map((column) => quoteIdentifier(column.name)).join(", ");
    const rebalanced = query.replace("SELECT", `SELECT /*+ REBALANCE${keys && `(${keys})`} */`);
    await session.run(`INSERT INTO ${quoteTable(name)} ${rebalanced}`);
  },
  flattenFunction: "to_json",
  rewrite: {
    settings: [
      "SET hive.exec.dynamic.partition.mode=nonstrict",
      "SET spark.sql.sources.partitionOverwriteMode=dynamic",
    ],
    statements: rewriteStatements,
  },
};

function rewriteStatements({ table: { name, buckets }, keys, where, spread, tasks, version }: RewritePass): string[] {
  // Each task writes a file for every bucket that it meets, so a bucketed partition goes to one task.
  const byKeys = keys && (buckets || spread === keys) ? `, ${keys}` : "";
  const from = (source: string): string =>
    `INSERT OVERWRITE TABLE ${quoteTable(name)}\nSELECT /*+ REPARTITION(${buckets && !keys ? 1 : tasks}${byKeys}) */ * FROM ${source}${where}`;
  if (keys) return [from(quoteTable(name))];
  // Spark refuses to overwrite an unpartitioned table that it is reading, so the rows go through a copy.
  const copy = quoteTable(`${name}_rewrite_${version}`);
  return [
    `CREATE TABLE ${copy} USING parquet AS SELECT * FROM ${quoteTable(name)}`,
    from(copy),
    // The DROP is left to the user: if the overwrite failed and the client went on, only the copy has the rows.
    `-- Once both have the same rows: DROP TABLE ${copy}`,
  ];
}
