import { parseStatement } from "../../../src/sql/parse.js";
import { rewrite } from "../../../src/sql/rewrite.js";

const into = (database) => (table) => `${database}.${table.replace(".", "_")}`;
const redirection = { read: into("r"), write: into("w"), directory: () => "/scratch/out" };
const rewritten = (text, more = {}) =>
  rewrite(parseStatement(text, "dw"), { ...redirection, ...more })
    .replaceAll("`", "")
    .replace(/\s+/g, " ");

test.each([
  ["INSERT OVERWRITE TABLE t SELECT t.a FROM t", "INSERT OVERWRITE TABLE w.dw_t SELECT t.a FROM r.dw_t t"],
  [
    "FROM x.s q INSERT INTO a SELECT 1 INSERT INTO b SELECT 2",
    "FROM r.x_s q INSERT INTO w.dw_a SELECT 1 INSERT INTO w.dw_b SELECT 2",
  ],
  ["WITH s AS (SELECT 1 FROM s) SELECT 'FROM s' FROM s", "WITH s AS (SELECT 1 FROM r.dw_s s) SELECT 'FROM s' FROM s"],
  ["SELECT x.s.a FROM x.s", "SELECT s.a FROM r.x_s s"],
  ["SELECT x.s.a FROM x.s, t x", "SELECT x.s.a FROM r.x_s s, r.dw_t x"],
  ["SELECT 1 FROM s TABLESAMPLE (1 PERCENT)", "SELECT 1 FROM r.dw_s TABLESAMPLE (1 PERCENT) s"],
  ["INSERT OVERWRITE DIRECTORY '/prod' '/x' SELECT 1", "INSERT OVERWRITE DIRECTORY '/scratch/out' SELECT 1"],
  ["CREATE TEMPORARY TABLE IF NOT EXISTS t (a int) LOCATION '/prod'", "CREATE TABLE w.dw_t (a int)"],
  ["CREATE TABLE t LIKE s", "CREATE TABLE w.dw_t LIKE r.dw_s"],
  ["ALTER TABLE t ADD PARTITION (d=1) LOCATION '/prod'", "ALTER TABLE w.dw_t ADD PARTITION (d=1)"],
  ["ALTER TABLE t RENAME TO u", "ALTER TABLE w.dw_t RENAME TO w.dw_u"],
  ["DROP TABLE IF EXISTS `x.t` PURGE", "DROP TABLE IF EXISTS w.x_t PURGE"],
  ["SELECT '😀', 名 FROM s", "SELECT '😀', 名 FROM r.dw_s s"],
])("%s", (text, expected) => {
  expect(rewritten(text)).toBe(expected);
});

test("the model of a LIKE can be redirected apart from reads", () => {
  expect(rewritten("CREATE TABLE t LIKE s", { like: into("l") })).toBe("CREATE TABLE w.dw_t LIKE l.dw_s");
});

test.each([
  ["CREATE TABLE t AS SELECT 1", "CREATE TABLE w.dw_t TBLPROPERTIES ('owner'='gate') AS SELECT 1"],
  ["CREATE TABLE t (a int) LOCATION '/p'", "CREATE TABLE w.dw_t (a int) TBLPROPERTIES ('owner'='gate')"],
  ["CREATE VIEW v AS SELECT 1", "CREATE VIEW w.dw_v TBLPROPERTIES ('owner'='gate') AS SELECT 1"],
  [
    "CREATE TABLE t (a int) TBLPROPERTIES ('OWNER'='me', 'orc.compress'='ZLIB')",
    "CREATE TABLE w.dw_t (a int) TBLPROPERTIES ('orc.compress'='ZLIB', 'owner'='gate')",
  ],
])("added properties win over the author's in %s", (text, expected) => {
  expect(rewritten(text, { properties: { owner: "gate" } })).toBe(expected);
});

test("a directory is refused when it has no place in scratch", () => {
  expect(() => rewritten("INSERT OVERWRITE DIRECTORY '/p' SELECT 1", { directory: undefined })).toThrow(/no place/);
});
