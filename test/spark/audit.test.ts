import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { config, harmlessly, SPARK_SETTINGS } from "../support/checking.js";
import { dropPlainCopies, figuresOf, lake, locationOf, useSpark } from "../support/lake.js";
import { Repository } from "../support/repository.js";
import { sql } from "../support/warehouse.js";

const ROWS = "SELECT /*+ REPARTITION(3) */ * FROM ods.visits WHERE id < 600 AND country IN ('US', 'DE')";
const TABLES = ["plain.files", "plain.hive", "plain.delta", "ice.plain.iceberg", "ice.plain.deletes", "plain.hudi"];
let repository;

beforeAll(async () => {
  await useSpark();
  await dropPlainCopies();
  // Each format is left with files in its directory that are no longer live.
  await sql(
    `CREATE DATABASE plain;
    CREATE TABLE plain.files USING parquet PARTITIONED BY (country) AS ${ROWS};
    CREATE TABLE plain.hive STORED AS ORC AS ${ROWS};
    CREATE TABLE plain.delta USING delta PARTITIONED BY (country) AS ${ROWS}; INSERT OVERWRITE plain.delta ${ROWS};
    CREATE TABLE ice.plain.iceberg USING iceberg PARTITIONED BY (country) TBLPROPERTIES ('write.distribution-mode' = 'none') AS ${ROWS};
    INSERT OVERWRITE ice.plain.iceberg ${ROWS};
    CREATE TABLE ice.plain.deletes USING iceberg TBLPROPERTIES ('write.delete.mode' = 'merge-on-read', 'write.delete.granularity' = 'partition')
    AS ${ROWS.replace("(3)", "(1)")};
    DELETE FROM ice.plain.deletes WHERE id % 9 = 0; DELETE FROM ice.plain.deletes WHERE id % 9 = 1;
    CREATE TABLE plain.hudi USING hudi PARTITIONED BY (country) TBLPROPERTIES (type = 'mor', primaryKey = 'id', preCombineField = 'visitor') AS ${ROWS};
    UPDATE plain.hudi SET page = 'x' WHERE id % 2 = 0;
    CREATE VIEW plain.everything AS SELECT * FROM plain.delta`,
    SPARK_SETTINGS,
  );
  repository = Repository.with({
    "writegate.yml": config({ hive: { url: "sandbox-spark" }, limits: { toleratedFiles: 1 } }),
  });
}, 1_200_000);
afterAll(dropPlainCopies);

async function audit(...args) {
  const { code, stdout } = await harmlessly(() => repository.writegate(["audit", "--format=json", ...args]), lake);
  return { code, ...JSON.parse(stdout) };
}

test("a database's figures equal each format's own, and nothing has changed afterwards", async () => {
  const { code, tables, unchecked } = await audit("plain.*");
  const found = Object.fromEntries(tables.map(({ table, files, bytes }) => [table, { files, bytes }]));
  for (const table of TABLES) expect([table, found[table]]).toEqual([table, await figuresOf(table)]);
  expect([code, unchecked]).toEqual([1, []]);
});

test("--recent keeps files whose format records no time, and their writer is still at it", async () => {
  const { tables } = await audit("ice.plain.deletes", "plain.hudi", "--recent=1");
  expect(tables).toMatchObject(Array(2).fill({ findings: [{ isOngoing: true }] }));
});

test("a partition that was pointed elsewhere is followed, and an earlier partitioning is kept apart", async () => {
  await sql(`CREATE TABLE plain.moved USING parquet PARTITIONED BY (country) AS SELECT 1 AS id, 'US' AS country;
    CREATE TABLE ice.plain.evolved USING iceberg PARTITIONED BY (days(seen)) AS SELECT timestamp_seconds(id * 86400) AS seen FROM range(5);
    ALTER TABLE ice.plain.evolved REPLACE PARTITION FIELD days(seen) WITH months(seen)`);
  const folder = await locationOf("plain.moved");
  await sql(`ALTER TABLE plain.moved PARTITION (country = 'US') SET LOCATION '${folder}/country=US_v2';
    INSERT INTO plain.moved SELECT /*+ REPARTITION(3) */ id, 'US' FROM range(90)`);
  const { tables } = await audit("plain.moved", "ice.plain.evolved");
  expect(tables).toMatchObject([
    { files: 3, orphans: [{ location: expect.stringMatching(/country=US$/), files: 1 }] },
    { files: 5, surplusFiles: 0 },
  ]);
});

test.each(TABLES)("the remedy for %s ends its finding and keeps its rows", async (table) => {
  const rows = () => sql(`SELECT count(*), sum(hash(id, visitor, page, country)) FROM ${table}`);
  const before = await rows();
  await sql((await audit(table)).tables[0].findings[0].fix.sql);
  expect(await audit(table)).toMatchObject({ code: 0, tables: [{ findings: [] }] });
  expect(await rows()).toEqual(before);
});
