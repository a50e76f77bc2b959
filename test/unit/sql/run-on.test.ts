import { read, reasonsOf, statementsOf } from "../../support/scripts.js";

const INSERT = "INSERT OVERWRITE TABLE dw.o PARTITION (c) SELECT id, c FROM ods.o";
const WRITES = [
  INSERT,
  "insert into dw.o values (1)",
  "INSERT OVERWRITE DIRECTORY '/out' SELECT 1",
  "CREATE TABLE dw.o STORED AS ORC AS SELECT 1",
  "CREATE OR REPLACE TABLE dw.o AS SELECT 1",
  "MERGE INTO dw.o USING s ON o.id = s.id WHEN MATCHED THEN DELETE",
  "UPDATE dw.o SET a = 1",
  "UPDATE o x SET a = 1",
  "DELETE FROM o",
  "FROM ods.o INSERT INTO dw.a SELECT id INSERT INTO dw.b SELECT id",
  "WITH c AS (SELECT 1) INSERT INTO dw.o SELECT * FROM c",
  "LOAD DATA INPATH '/in' INTO TABLE dw.o",
];

test.each([
  "SET hivevar:n=1",
  "SET hivevar:q=SELECT 1",
  "SET hivevar:q=INSERT INTO t SELECT 1",
  "SET n='a'",
  "SET mapred.job.name=daily",
  "SET hive.merge.mapfiles=true",
  "SET hive.merge.mapfiles",
  "SET",
  "RESET spark.sql.shuffle.partitions",
  "SHOW TABLES",
  "SHOW CREATE TABLE t",
  "DESCRIBE t",
  "DESC DATABASE d",
  "EXPLAIN SELECT 1",
  "EXPLAIN SHOW TABLES",
  "EXPLAIN INSERT INTO t SELECT * FROM s",
  "ADD JAR /udf/a.jar",
  "USE dw",
  "SELECT 1",
  "SELECT * FROM s",
  "(SELECT 1)",
  "WITH c AS (SELECT 1) SELECT * FROM c",
  "REFRESH TABLE t",
  "VACUUM t",
  "CLEAR CACHE",
  "CACHE TABLE t",
  "UNCACHE TABLE t",
  "OPTIMIZE t",
  "CALL system.expire_snapshots('t')",
  "CALL system.rewrite_data_files('d.t')",
  "MSCK REPAIR TABLE t",
  "ANALYZE TABLE t COMPUTE STATISTICS FOR COLUMNS",
  "CREATE VIEW v AS SELECT * FROM s",
  "CREATE TABLE t (a int)",
  "CREATE TABLE t AS SELECT * FROM s",
  "CREATE TEMPORARY MACRO m(x int) x + 1",
  "ALTER TABLE t CHANGE a b int",
  "DROP TABLE t",
  "INSERT INTO t SELECT * FROM s",
  "INSERT INTO t VALUES (1)",
  "UPDATE t SET a = 1",
  "DELETE FROM t",
  "MERGE INTO t USING s ON t.a = s.a WHEN MATCHED THEN DELETE",
])("%s is refused if it runs on into a write", (first) => {
  const allow = { resources: ["*"], settings: ["*"] };
  expect(reasonsOf(`${first}; ${INSERT}`, { allow })).toEqual([]);
  const jobs = [" ", "\n", `\n-- ${"load ".repeat(120)}\n\n`].flatMap((gap) =>
    WRITES.map((write) => first + gap + write),
  );
  expect(jobs.filter((job) => reasonsOf(job, { allow }).length === 0)).toEqual([]);
});

test.each([
  `FROM s INSERT INTO a SELECT x\n${INSERT}`,
  "FROM s INSERT INTO a SELECT x\nFROM u INSERT INTO b SELECT x",
  `SET hivevar:suffix=\n${INSERT}`,
  `SET hivevar:n=1\n${INSERT};\nSELECT '\${n}'`,
  "SHOW TABLES\nOPTIMIZE t",
])("%j lacks a semicolon", (job) => {
  expect(reasonsOf(job)[0]).toMatch(/semicolon/);
});

test("the refusal names the write's line, even if a variable has no value", () => {
  expect(read(`SHOW PARTITIONS \${db}.t\n\n${INSERT}`).problems[0]).toMatchObject({ code: "refused", line: 3 });
});

test.each([
  ["SHOW CREATE TABLE t", []],
  [`EXPLAIN EXTENDED\n${INSERT}`, []],
  ["EXPLAIN CREATE TABLE t AS SELECT 1", []],
  ["SHOW TABLES LIKE 'insert into'", []],
  ["SET mapred.job.name=daily insert into orders", []],
  ["SET hivevar:note='then INSERT INTO t SELECT 1'", []],
  [`SET hivevar:q=${INSERT}`, []],
  ["SET hivevar:q=SELECT a\nFROM s;\nINSERT INTO d.t ${q}", ["d.t"]],
  [`SET hivevar:q=\n  ${INSERT};\n\${q}`, ["dw.o"]],
  ["SET hivevar:q=FROM s\nINSERT INTO d.a SELECT x\nINSERT INTO d.b SELECT x;\n${hivevar:q}", ["d.a", "d.b"]],
  [
    "WITH c AS (SELECT 1 x) FROM c INSERT INTO d.a SELECT x WHERE x IN (SELECT y FROM u) INSERT INTO d.b SELECT x",
    ["d.a", "d.b"],
  ],
  ["FROM s INSERT INTO d.a SELECT extract(day FROM x), x IS DISTINCT FROM y", ["d.a"]],
  ["INSERT INTO d.a FROM s SELECT x", ["d.a"]],
  ["INSERT INTO d.a SELECT load data, call x, update, s.delete FROM s", ["d.a"]],
  [
    "MERGE INTO d.t USING s ON t.a = s.a WHEN MATCHED THEN UPDATE SET a = 1 WHEN NOT MATCHED THEN INSERT VALUES (1)",
    ["d.t"],
  ],
  ["ALTER TABLE d.t UPDATE STATISTICS SET ('numRows'='1')", ["d.t"]],
])("%j is no run-on", (job, writes) => {
  expect(statementsOf(job).flatMap((statement) => statement.writes)).toEqual(writes);
});
