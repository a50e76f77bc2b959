import { parseStatement } from "../../../src/sql/parse.js";

const parse = (text) => parseStatement(text, "dw");

describe("INSERT", () => {
  const staticDay = { column: "dt", operator: "=", literal: "'2026-03-01'" };
  const dynamic = (column) => ({ column, operator: "=" });

  test.each([
    ["INSERT OVERWRITE TABLE t SELECT 1", { overwrite: true, table: "dw.t", partition: [] }],
    ["insert into T select 1", { overwrite: false, table: "dw.t" }],
    ["INSERT INTO TABLE `Db`.`T` (a, b) VALUES (1, 2)", { table: "db.t" }],
    ["INSERT INTO `db.t` SELECT 1", { table: "db.t" }],
    ["INSERT INTO t PARTITION (dt='2026-03-01') SELECT 1", { partition: [staticDay] }],
    ["INSERT INTO t PARTITION (dt, `hr`) SELECT 1, a, b", { partition: [dynamic("dt"), dynamic("hr")] }],
    ["INSERT INTO t PARTITION (DT = '2026-03-01', hr) SELECT 1, b", { partition: [staticDay, dynamic("hr")] }],
    ["INSERT OVERWRITE TABLE t PARTITION (n=-1) IF NOT EXISTS SELECT 1", { ifNotExists: true }],
    ["INSERT OVERWRITE DIRECTORY '/out' STORED AS ORC SELECT 1", { directory: "/out" }],
    ["INSERT OVERWRITE DIRECTORY '/o' ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' SELECT 1", { directory: "/o" }],
  ])("%s", (text, target) => {
    expect(parse(text)).toMatchObject({ form: "insert", targets: [target] });
  });

  test("a multi-insert has each target, on its own line", () => {
    const statement = parse("FROM s\nINSERT OVERWRITE TABLE a SELECT x WHERE x > 1\nINSERT INTO b SELECT y GROUP BY y");
    expect(statement).toMatchObject({ reads: ["dw.s"], writes: ["dw.a", "dw.b"], targets: [{ line: 2 }, { line: 3 }] });
  });

  test("a statement can read its own target", () => {
    expect(parse("INSERT OVERWRITE TABLE t SELECT * FROM t")).toMatchObject({ reads: ["dw.t"], writes: ["dw.t"] });
  });
});

test.each([
  ["joins", "SELECT 1 FROM a LEFT OUTER JOIN x.b ON a.k = b.k LEFT SEMI JOIN c USING (k)", "dw.a x.b dw.c"],
  ["commas", "SELECT 1 FROM a p, (SELECT 1 FROM b) q, c WHERE f(1, d) GROUP BY e, f", "dw.a dw.b dw.c"],
  ["a comma after ON", "SELECT 1 FROM a JOIN b ON a.k = b.k, c", "dw.a dw.b dw.c"],
  ["joins in brackets", "SELECT 1 FROM (a JOIN b ON a.k = b.k) JOIN c", "dw.a dw.b dw.c"],
  ["subqueries", "SELECT (SELECT 1 FROM a) FROM b WHERE k IN (SELECT k FROM c)", "dw.a dw.b dw.c"],
  ["UNION ALL", "SELECT a, b FROM a UNION ALL SELECT DISTINCT c, d FROM b", "dw.a dw.b"],
  ["CTEs", "WITH p AS (SELECT 1 FROM a), q AS (SELECT 1 FROM p) SELECT 1 FROM q, dw.p", "dw.a dw.p"],
  ["a CTE named after its source", "WITH a AS (SELECT 1 FROM a) SELECT 1 FROM a", "dw.a"],
  ["a CTE out of scope", "SELECT 1 FROM (WITH p AS (SELECT 1) SELECT 1 FROM p) q, p", "dw.p"],
  ["LATERAL VIEW", "SELECT 1 FROM a LATERAL VIEW OUTER explode(m) v AS k, w JOIN b", "dw.a dw.b"],
  ["a comma after LATERAL VIEW", "SELECT 1 FROM a LATERAL VIEW explode(m) v AS k, b x", "dw.a dw.b"],
  ["windows", "SELECT sum(x) OVER (PARTITION BY k, j ORDER BY t) FROM a WINDOW w AS (ORDER BY u), v AS (w)", "dw.a"],
  ["FROM inside a call", "SELECT extract(day FROM d), trim(BOTH 'x' FROM s), a IS DISTINCT FROM b FROM a", "dw.a"],
  ["a column pattern", "SELECT `(dt|hr)?+.+` FROM a", "dw.a"],
  ["file-count controls", "SELECT /*+ COALESCE(4) */ k FROM a DISTRIBUTE BY k, j SORT BY t, u", "dw.a"],
  ["the clock", "SELECT current_date, unix_timestamp() FROM a CLUSTER BY k, j LIMIT 1, 2", "dw.a"],
  ["TABLESAMPLE", "SELECT 1 FROM a TABLESAMPLE (BUCKET 1 OUT OF 4 ON k) s, b", "dw.a dw.b"],
  ["an alias spelled like a clause", "SELECT 1 FROM a sort, b cluster, c", "dw.a dw.b dw.c"],
  ["SQL inside a string", "SELECT 'FROM b', r.insert FROM a", "dw.a"],
])("sources are found through %s", (_, text, tables) => {
  expect(parse(text).reads.sort()).toEqual(tables.split(" ").sort());
});

const day = [{ column: "dt", operator: "=", literal: "'1'" }];
test.each([
  ["SET hive.merge.mapfiles = true", { form: "set", key: "hive.merge.mapfiles", value: "true" }],
  ["SET hivevar:filter=a = 1", { form: "set", key: "hivevar:filter", value: "a = 1" }],
  ["SET hive.execution.engine", { form: "inspect" }],
  ["USE Sales", { form: "use", database: "sales" }],
  ["CREATE TABLE t STORED AS ORC AS SELECT * FROM s", { asSelect: true, reads: ["dw.s"], writes: ["dw.t"] }],
  ["CREATE TABLE t AS WITH p AS (SELECT 1 FROM s) SELECT * FROM p", { asSelect: true, reads: ["dw.s"] }],
  ["CREATE TEMPORARY TABLE IF NOT EXISTS t (a int)", { form: "create-table", temporary: true, ifNotExists: true }],
  ["CREATE TABLE t LIKE x.s", { like: "x.s", reads: [], writes: ["dw.t"] }],
  [
    `CREATE EXTERNAL TABLE t (a map<string, struct<b:int, c:decimal(9, 2)>> COMMENT '注释') COMMENT 'c'
     PARTITIONED BY (dt string) CLUSTERED BY (a) SORTED BY (a DESC) INTO 8 BUCKETS
     ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' STORED AS TEXTFILE LOCATION '/t' TBLPROPERTIES ('comment'='c')`,
    { form: "create-table", external: true, asSelect: false, location: "/t" },
  ],
  ["CREATE OR REPLACE TEMPORARY VIEW v AS SELECT 1 FROM s", { form: "create-view", temporary: true, reads: ["dw.s"] }],
  ["CREATE DATABASE IF NOT EXISTS x LOCATION '/x'", { form: "create-database", name: "x", writes: [] }],
  ["DROP TABLE IF EXISTS t PURGE", { form: "drop", ifExists: true, view: false, writes: ["dw.t"] }],
  ["DROP VIEW v", { form: "drop", view: true }],
  ["TRUNCATE TABLE t", { form: "truncate", partitions: [] }],
  ["TRUNCATE TABLE t PARTITION (dt='1')", { form: "truncate", partitions: [day] }],
  ["ALTER TABLE t RENAME TO x.u", { form: "rename", to: "x.u", writes: ["dw.t", "x.u"] }],
  ["ALTER TABLE t ADD IF NOT EXISTS PARTITION (dt='1') LOCATION '/p'", { partitions: [day], locations: ["/p"] }],
  [
    "ALTER TABLE t DROP IF EXISTS PARTITION (dt='1'), PARTITION (dt < '0')",
    { form: "drop-partition", partitions: [day, [{ column: "dt", operator: "<", literal: "'0'" }]] },
  ],
  ["ALTER TABLE t ADD COLUMNS (b int) CASCADE", { form: "alter-table", writes: ["dw.t"] }],
  ["ALTER TABLE t CHANGE COLUMN a b bigint AFTER c", { form: "alter-table" }],
  ["ALTER TABLE t PARTITION (dt='1') SET FILEFORMAT ORC", { form: "alter-table", partition: day }],
  ["ANALYZE TABLE t PARTITION (dt) COMPUTE STATISTICS FOR COLUMNS a, b", { form: "analyze", table: "dw.t" }],
  ["MSCK REPAIR TABLE t", { form: "msck" }],
  ["ALTER TABLE t RECOVER PARTITIONS", { form: "msck" }],
  ["ADD JAR hdfs:///lib/udf.jar", { form: "resource" }],
  ["CREATE TEMPORARY FUNCTION f AS 'com.example.F'", { form: "resource" }],
  ["SHOW PARTITIONS t", { form: "inspect", reads: [], writes: [] }],
  ["EXPLAIN INSERT INTO t SELECT * FROM s", { form: "inspect", reads: [], writes: [] }],
])("%s", (text, expected) => {
  expect(parse(text)).toMatchObject(expected);
});

test.each([
  ["", /empty/],
  ["SELECT 1; DROP TABLE t", /more than one statement/],
  ["SELECT '${dt}'", /left for the server/],
  ["SELECT 'open", /never closed/],
  ["SELECT (1", /Expected \)/],
  ["INSERT INTO a SELECT 1 FROM s\nDROP TABLE b", /semicolon or a bracket missing/],
  ["INSERT INTO a TABLE s", /Expected a query/],
  ["INSERT INTO IDENTIFIER('t') SELECT 1 FROM TABLE(f())", /Expected a table/],
  ["SELECT * FROM (INSERT INTO t SELECT 1) x", /Expected a table/],
  ["INSERT INTO a.b.c.d SELECT 1", /too many parts/],
  ["INSERT INTO `a/b` SELECT 1", /named by its path/],
  ["INSERT INTO t PARTITION (dt=f(1)) SELECT 1", /Expected a constant/],
  ["SELECT * FROM noop(ON s)", /Table functions/],
  ["SELECT `a--b` FROM s", /Hive can misread/],
  ["SELECT /*+ ' */ 1", /Hive can misread/],
  ["SELECT 'a\n-- b'", /string of several lines/],
])("text that cannot be read with certainty is refused: %j", (text, reason) => {
  expect(() => parse(text)).toThrow(reason);
});
