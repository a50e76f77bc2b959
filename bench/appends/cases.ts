import { HUDI_BULK, NO_DISTRIBUTION, using } from "../accuracy/cases.js";

/** A job that is run again and again into `mart.<name>`. Its SQL has `@out` for that, and `@run` for the run's number. */
export type Appender = {
  name: string;
  layout: string;
  sql: string;
  /** What the table holds before the first run. */
  filling?: string;
  settings?: Record<string, string | number | boolean>;
  /** Whether automatic compaction is on. */
  isCompacted?: boolean;
};

const COLUMNS = "id bigint, visitor int, page string";
const rowsOf = (numbers: string): string =>
  `@run * 10000 + n AS id, pmod(hash(n, @run), 9000) AS visitor, md5(concat(n, '/', @run)) AS page, if(n % 4 = 0, 'DE', 'US') AS country FROM ${numbers}`;

const HIVE_INSERT = `INSERT INTO @out PARTITION (country)
  SELECT ${rowsOf("(SELECT posexplode(split(space(3999), ' ')) AS (n, blank)) numbers")} DISTRIBUTE BY id DIV 3`;
const onHive = (name: string, format: string, properties: string, isCompacted = false): Appender => ({
  name,
  layout: `(${COLUMNS}) PARTITIONED BY (country string) STORED AS ${format} TBLPROPERTIES (${properties})`,
  sql: HIVE_INSERT,
  settings: { "mapred.reduce.tasks": 2 },
  isCompacted,
});
const FULL = "'transactional' = 'true'";
const INSERT_ONLY = `${FULL}, 'transactional_properties' = 'insert_only'`;
const UNCOMPACTED = "'no_auto_compaction' = 'true'";

export const hiveAppenders = [
  onHive("orc", "ORC", "'transactional' = 'false'"),
  onHive("acid", "ORC", `${FULL}, ${UNCOMPACTED}`),
  onHive("insert_only", "PARQUET", `${INSERT_ONLY}, ${UNCOMPACTED}`),
  onHive("acid_compacted", "ORC", FULL, true),
  onHive("insert_only_compacted", "ORC", INSERT_ONLY, true),
];

const SPARK_INSERT = `INSERT INTO @out SELECT ${rowsOf("range(0, 4000, 1, 2) AS numbers(n)")}`;
const onSpark = (name: string, provider: string, properties = "", more: Partial<Appender> = {}): Appender => ({
  name,
  layout: using(provider, `${COLUMNS}, country string`, "country", properties),
  sql: SPARK_INSERT,
  ...more,
});
const hudi = (type: string): string => `type = '${type}', primaryKey = 'id', preCombineField = 'visitor'`;
const UPDATING = {
  filling: SPARK_INSERT.replaceAll("@run", "0"),
  sql: "UPDATE @out SET page = md5(concat(id, '/', @run)) WHERE pmod(hash(id, @run), 10) = 0",
};

export const sparkAppenders = [
  onSpark("parquet", "parquet"),
  onSpark("iceberg", "iceberg", NO_DISTRIBUTION),
  onSpark("delta", "delta"),
  onSpark("hudi_bulk", "hudi", hudi("cow"), { settings: HUDI_BULK }),
  onSpark("hudi_logs", "hudi", hudi("mor"), { ...UPDATING, settings: { "hoodie.compact.inline": false } }),
  onSpark("iceberg_rewritten", "iceberg", NO_DISTRIBUTION, {
    sql: `${SPARK_INSERT}; CALL ice.system.rewrite_data_files(table => 'mart.iceberg_rewritten')`,
    isCompacted: true,
  }),
  onSpark("delta_compacted", "delta", "'delta.autoOptimize.autoCompact' = 'true'", {
    settings: { "spark.databricks.delta.autoCompact.minNumFiles": 12 },
    isCompacted: true,
  }),
  onSpark("hudi_packed", "hudi", hudi("cow"), { isCompacted: true }),
  onSpark("hudi_clustered", "hudi", hudi("cow"), {
    settings: { ...HUDI_BULK, "hoodie.clustering.inline": true, "hoodie.clustering.inline.max.commits": 6 },
    isCompacted: true,
  }),
  onSpark("hudi_compacted", "hudi", hudi("mor"), {
    ...UPDATING,
    settings: { "hoodie.compact.inline.max.delta.commits": 6 },
    isCompacted: true,
  }),
];
