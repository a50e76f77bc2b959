// The tables and statements that are recorded on Hive, and the calls into writegate's readers that ask about them.

import { explain } from "../../src/backends/hive/plan/plan.js";
import { ScriptAnalysis } from "../../src/backends/hive/sampler/script-analysis.js";
import { databaseLocations, describeTable, listPartitions, listTables } from "../../src/backends/live/catalogue.js";
import { Production } from "../../src/backends/live/connection/production.js";
import { withSettings } from "../../src/backends/live/settings.js";
import { parseStatement } from "../../src/sql/parse.js";
import { askGuard, marked, RUN, STRAY, scratchOn, scratchTables, TWIN } from "./scratch.js";

const numbers = (count) => `(SELECT posexplode(split(space(${count - 1}), ' ')) AS (n, blank)) numbers`;

/** Each of the two days of ods.orders has 6,000 rows in 4 files. ods.customers is large beside it, and ods.countries tiny. */
export const HIVE_TABLES = `
  CREATE DATABASE ods;
  CREATE DATABASE sales;
  SET hive.stats.column.autogather=false;
  SET hive.merge.tezfiles=false;
  CREATE TABLE ods.orders (id bigint, customer int, amount double, note string, country string)
  PARTITIONED BY (dt string) STORED AS ORC;
  CREATE TABLE ods.customers STORED AS ORC AS
  SELECT n AS id, concat('r', n % 5) AS region, md5(cast(n AS string)) AS name FROM ${numbers(2000)};
  CREATE TABLE ods.countries STORED AS TEXTFILE AS
  SELECT concat('c', n) AS code, concat('k', n % 2) AS continent FROM ${numbers(4)};
  SET mapred.reduce.tasks=4;
  ${["2026-03-01", "2026-03-02"]
    .map(
      (day) => `INSERT INTO ods.orders PARTITION (dt = '${day}')
      SELECT n, n % 2000, n % 97, md5(cast(n AS string)), concat('c', n % 4) FROM ${numbers(6000)}
      DISTRIBUTE BY n SORT BY n;`,
    )
    .join("\n")}

  CREATE TABLE sales.orders (id bigint COMMENT 'The key', amount double) PARTITIONED BY (dt string, country string)
  STORED AS ORC TBLPROPERTIES ('orc.compress' = 'SNAPPY');
  CREATE TABLE sales.totals (customer int, amount double) STORED AS PARQUET;
  CREATE TABLE sales.bucketed (id bigint, customer int, price decimal(12,2), tags map<string,array<int>>)
  CLUSTERED BY (customer, id) SORTED BY (id DESC, customer ASC) INTO 8 BUCKETS STORED AS ORC;
  CREATE TABLE sales.acid (id bigint, amount double) STORED AS ORC TBLPROPERTIES ('transactional' = 'true');
  CREATE TABLE sales.insert_only (id bigint) STORED AS PARQUET
  TBLPROPERTIES ('transactional' = 'true', 'transactional_properties' = 'insert_only');
  CREATE EXTERNAL TABLE sales.logs (line string, words array<string>) PARTITIONED BY (dt string)
  ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' COLLECTION ITEMS TERMINATED BY ' ' LOCATION '/landing/logs';
  ALTER TABLE sales.logs ADD PARTITION (dt = '2026-03-01') PARTITION (dt = 'a/b') LOCATION '/archive/logs';
  CREATE TABLE sales.skewed (id bigint, country string) SKEWED BY (country) ON ('c0') STORED AS DIRECTORIES;
  CREATE VIEW sales.large_orders AS SELECT id, country
FROM ods.orders
WHERE amount > 90;

  ${scratchTables("STORED AS ORC")}
  CREATE EXTERNAL TABLE ${STRAY} (n int) PARTITIONED BY (dt string) ${marked(RUN)};
  ALTER TABLE ${STRAY} ADD PARTITION (dt = '1') LOCATION '/landing/stray'`;

const DESCRIBED = ["orders", "bucketed", "acid", "insert_only", "logs", "skewed", "large_orders", "missing"];
export const ARCHIVED = " PARTITION (dt = 'a/b')";

/** Hive 3 has the switch, and Hive 4 the threshold. */
const sorting = (isOn) => ({
  "hive.optimize.sort.dynamic.partition": isOn,
  "hive.optimize.sort.dynamic.partition.threshold": isOn ? 1 : -1,
});
const merging = (isOn) => ({ "hive.merge.mapfiles": isOn, "hive.merge.tezfiles": isOn });
const JOB_SETTINGS = {
  "hive.exec.dynamic.partition.mode": "nonstrict",
  "hive.stats.column.autogather": false,
  ...sorting(false),
  ...merging(false),
};

const INTO = "INSERT OVERWRITE TABLE sales.orders PARTITION (dt = '2026-03-01', country)";
const DAY = "dt = '2026-03-01'";
const COPY = `${INTO} SELECT id, amount, country FROM ods.orders WHERE ${DAY}`;
const JOIN = `${INTO} SELECT o.id, o.amount, c.region FROM ods.orders o JOIN ods.customers c ON o.customer = c.id WHERE o.${DAY}`;
const LOOKUP = `${INTO} SELECT o.id, o.amount, c.continent FROM ods.orders o LEFT JOIN ods.countries c ON o.country = c.code WHERE o.${DAY}`;
const GROUPED = `${INTO} SELECT customer, sum(amount), country FROM ods.orders WHERE ${DAY} GROUP BY country, customer`;
const UNION = `${INTO} SELECT id, amount, country FROM ods.orders WHERE ${DAY} UNION ALL SELECT id, 0, 'none' FROM ods.customers`;

/** Statements whose plans are read as a job would run them. */
export const WRITES = {
  copy: { sql: COPY, settings: { "hive.stats.column.autogather": true } },
  merged: { sql: COPY, settings: merging(true) },
  sorted: { sql: COPY, settings: sorting(true) },
  distributed: { sql: `${COPY} DISTRIBUTE BY country, id % 3` },
  mapJoin: { sql: LOOKUP },
  shuffleJoin: { sql: JOIN, settings: { "hive.auto.convert.join": false } },
  union: { sql: UNION },
  multiInsert: {
    sql: `FROM (SELECT * FROM ods.orders WHERE ${DAY}) o ${INTO} SELECT id, amount, country
      INSERT OVERWRITE TABLE sales.totals SELECT customer, sum(amount) GROUP BY customer`,
  },
  acid: { sql: "INSERT INTO sales.acid SELECT id, 0 FROM ods.customers" },
  createAsSelect: {
    sql: "CREATE TABLE sales.regions STORED AS ORC AS SELECT id, upper(region) AS region FROM ods.customers",
  },
};

/** Scripts whose rows are traced back to their sources, to plan a sample. */
export const SCRIPTS = {
  filtered: [
    `${INTO} SELECT id, amount, upper(country) FROM ods.orders WHERE ${DAY} AND amount > 10 AND note LIKE 'a%' LIMIT 500`,
  ],
  grouped: [GROUPED],
  latest: [
    `${INTO} SELECT id, amount, country FROM (SELECT *, row_number() OVER (PARTITION BY customer ORDER BY id DESC) AS place
      FROM ods.orders WHERE ${DAY}) ranked WHERE place = 1`,
  ],
  lookup: [LOOKUP],
  join: [JOIN],
  union: [UNION],
  twoSteps: [
    `INSERT OVERWRITE TABLE ${TWIN} SELECT customer, amount FROM ods.orders`,
    `${INTO} SELECT customer, sum(amount), cast(customer % 7 AS string) FROM ${TWIN} GROUP BY customer`,
  ],
};

function asJob({ session, settings }, executionEngine, own, work) {
  return withSettings(session, settings, { ...JOB_SETTINGS, "hive.execution.engine": executionEngine, ...own }, work);
}

export function planOf(connection, executionEngine, { sql, settings: own }) {
  return asJob(connection, executionEngine, own, async (settings) => ({
    plan: await explain(connection.session, sql),
    settings,
  }));
}

/** The sampling plan of a script's last statement. `hints` are the `sample` section of a config. */
export async function samplingOf(connection, executionEngine, script, hints = {}) {
  const { session, files } = connection;
  const scratch = await scratchOn(connection);
  const analysis = new ScriptAnalysis({
    scratch,
    production: new Production({ dialect: session.dialect, files }, scratch),
  });
  const statements = script.map((sql) => parseStatement(sql, "default"));
  await asJob(connection, executionEngine, {}, async (settings) => {
    for (const statement of statements) {
      const targets = statement.writes.map((name) => ({ name, twin: name, replacesAll: true }));
      await analysis.analyseWrite({ session, statement, targets, sql: async () => statement.text }, settings);
    }
  });
  return analysis.samplings(hints, true).get(statements.at(-1));
}

export async function askHive(connection, executionEngines) {
  const { session } = connection;
  for (const name of DESCRIBED) await describeTable(session, `sales.${name}`);
  await describeTable(session, "sales.logs", ARCHIVED);
  const logs = await describeTable(session, "sales.logs");
  await listPartitions(session, logs);
  await session.dialect.partitionLocations(session, logs);
  await listTables(session, "ods");
  await databaseLocations(session, "missing");
  for (const executionEngine of executionEngines) {
    for (const write of Object.values(WRITES)) await planOf(connection, executionEngine, write);
    for (const script of Object.values(SCRIPTS)) await samplingOf(connection, executionEngine, script);
  }
  await askGuard(connection);
}
