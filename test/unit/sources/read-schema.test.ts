import { SchemaFiles } from "../../../src/jobs/schema/schema-files.js";
import { defaults, fileOf } from "../../support/scripts.js";

const filesOf = (...texts) =>
  new SchemaFiles(
    texts.map((text, index) => fileOf(`ddl/${index}.sql`, text)),
    defaults,
  );
const schemaOf = (...texts) => filesOf(...texts).with(defaults);
const formsOf = (schema) =>
  ["dw.t", "dw.u", "dw.v", "dw.elsewhere"]
    .filter(schema.has)
    .map((table) => [table, ...schema.get(table).statements.map(({ form }) => form)]);

test.each([
  ["a column", "CREATE TABLE t (${name} int)", (name) => ({ vars: { name } })],
  ["a template", "CREATE TABLE t ({{ name }} int)", (name) => ({ vars: { name } })],
  ["a SET", "SET hivevar:c=${name}; CREATE TABLE t (${c} int)", (name) => ({ vars: { name } })],
  ["a whole statement", "${ddl}", (name) => ({ vars: { ddl: `CREATE TABLE t (${name} int)` } })],
  ["a replacement", "CREATE TABLE TBL (FIELD int)", (FIELD) => ({ replace: { TBL: "t", FIELD } })],
])("each job's own value reaches %s", (_, text, inputsWith) => {
  const files = filesOf(text, "ALTER TABLE t ADD COLUMNS (z int)");
  for (const name of ["a", "b", "a"]) {
    const { statements } = files.with({ ...defaults, ...inputsWith(name) }).get("default.t");
    expect(statements.map(({ text }) => text)).toEqual([
      `CREATE TABLE t (${name} int)`,
      "ALTER TABLE t ADD COLUMNS (z int)",
    ]);
  }
});

test("a definition is its CREATE and the changes after it, and nothing else in the file", () => {
  const schema = schemaOf(
    `USE dw; DROP TABLE IF EXISTS t; CREATE TABLE t (a int) PARTITIONED BY (d int); CREATE TEMPORARY TABLE u (a int);
     ALTER TABLE t ADD PARTITION (d=1); LOAD DATA INPATH '/in' INTO TABLE t; CREATE VIEW v AS SELECT * FROM t`,
    "ALTER TABLE dw.t ADD COLUMNS (b int); ALTER TABLE dw.elsewhere ADD COLUMNS (b int)",
  );
  expect(formsOf(schema)).toEqual([
    ["dw.t", "create-table", "alter-table"],
    ["dw.v", "create-view"],
  ]);
  expect(schema.get("dw.t").problem).toBeUndefined();
});

test("a variable in a LOCATION needs no value", () => {
  expect(schemaOf("CREATE TABLE t (a int) LOCATION '${root}/t'").get("default.t").problem).toBeUndefined();
});

test.each([
  [["CREATE EXTERNAL TABLE `t` (a int) STORED BY 'a.Handler'"], /^In ddl\/1.sql: Line 1: STORED BY/],
  [["CREATE TABLE t (a int) STORED AS ORC TBLPROPERTIES ('orc.compress'='${codec}')"], /codec has no value/],
  [["CREATE TABLE t (a int); ALTER TABLE t RENAME TO u"], /under its new name/],
  [["CREATE TABLE t (a int)", "CREATE TABLE t (b int)"], /both ddl\/1.sql and ddl\/2.sql/],
])("a fault in %j holds up that table alone", (texts, reason) => {
  const schema = schemaOf("CREATE TABLE sound (a int)", ...texts);
  expect(schema.get("default.t").problem.reason).toMatch(reason);
  expect(schema.get("default.sound").problem).toBeUndefined();
});

test.each([
  ["CREATE TABLE ${db}.t (a int)", /db has no value/],
  [Buffer.from([0xff]), /not UTF-8/],
])("a file whose tables cannot be told is an error", (text, reason) => {
  expect(() => schemaOf(text)).toThrow(reason);
});
