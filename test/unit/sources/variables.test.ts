import { fileOf, read, reasonsOf, sent, statementsOf } from "../../support/scripts.js";

test("each spelling of a variable takes its value, in names and in strings", () => {
  const job = "INSERT INTO ${db}.orders_${hivevar:region} SELECT '${hiveconf:dt}', '${env:USER}'";
  const vars = { db: "dw", region: "eu", dt: "2026-03-01", USER: "etl" };
  expect(statementsOf(job, { vars })).toMatchObject([
    { text: "INSERT INTO dw.orders_eu SELECT '2026-03-01', 'etl'", writes: ["dw.orders_eu"] },
  ]);
});

test("SET assigns from where it stands, and expands its value at once", () => {
  const job = "SELECT ${a}; SET hivevar:a=${a}0; SET n=${a}; SET hivevar:a=7; SELECT ${a}, ${hiveconf:n}";
  expect(sent(job, { vars: { a: "1" } }).filter((text) => text.startsWith("SELECT"))).toEqual([
    "SELECT 1",
    "SELECT 7, 10",
  ]);
});

test("names nest, and values can hold variables", () => {
  const vars = { env: "prod", db_prod: "${team}_dw", team: "ads" };
  expect(sent("USE ${db_${env}}", { vars })).toEqual(["USE ads_dw"]);
});

test("every missing name is reported at once, and the statements are still shown", () => {
  const script = read("INSERT INTO ${db}.t SELECT '${hivevar:dt}';\nSELECT ${hiveconf:n}, ${constructor}, '${dt}'");
  expect(script.missingVars).toEqual(["db", "dt", "n", "constructor"]);
  expect(script.problems).toEqual([{ code: "variable", reason: expect.stringContaining("--var db=VALUE") }]);
  expect(script.sessions[0][0].writes).toEqual(["${db}.t"]);
});

test("a variable in a comment needs no value", () => {
  expect(sent("-- run with ${dt}\nSELECT 1 /* ${x} */")).toEqual(["SELECT 1"]);
});

test("a gap that a missing value leaves is not called a syntax error", () => {
  expect(read("INSERT INTO t ${partition_clause} SELECT 1").problems).toMatchObject([{ code: "variable" }]);
});

test.each([
  [{ a: "${b}", b: "x${a}" }, /refers to itself/],
  [{ a: "1; DROP TABLE t" }, /second statement/],
  [{ a: "reflect('a', 'b')" }, /reflect/],
])("the values %j are refused", (vars, reason) => {
  expect(reasonsOf("SELECT ${a}", { vars })).toEqual([expect.stringMatching(reason)]);
});

test("a value of several lines leaves the author's line numbers and spans", () => {
  const job = "SELECT ${columns};\nUSE dw;";
  const statements = statementsOf(job, { vars: { columns: "a,\nb,\nc" } });
  expect(statements.map(({ line }) => line)).toEqual([1, 2]);
  expect(statements.map(({ span }) => job.slice(span.start, span.end))).toEqual(["SELECT ${columns}", "USE dw"]);
});

describe("replace", () => {
  test("takes home-made placeholders, the longest first", () => {
    const replace = { ":day": "02", ":day_before": "01", "@db@": "dw", "$[yyyyMMdd-1]": "20260228" };
    expect(sent("SELECT ':day', ':day_before', '$[yyyyMMdd-1]' FROM @db@.t", { replace })).toEqual([
      "SELECT '02', '01', '20260228' FROM dw.t",
    ]);
  });

  test.each(["SELECT @day@", "SELECT 1 WHERE a = :day", "SELECT '$[yyyyMMdd-1]'", "SELECT \\`(dt)?+.+\\` FROM s"])(
    "is suggested for %s",
    (job) => {
      expect(reasonsOf(job)).toEqual([expect.stringContaining("under replace")]);
    },
  );
});

describe("varsFile", () => {
  test("can be a properties file, under the config's own values", () => {
    const varsFiles = [fileOf("job.properties", "# defaults\ndb = dw\ntable: ${db}.t\ndt=old\n")];
    expect(sent("SELECT '${dt}' FROM ${table}", { varsFiles, vars: { dt: "new" } })).toEqual([
      "SELECT 'new' FROM dw.t",
    ]);
  });

  test("can be an init file, whose unused variables need no value", () => {
    const init = "SET hivevar:t=orders;\nSET hivevar:other=${unset};\nUSE dw;";
    expect(statementsOf("SELECT 1 FROM ${t}", { varsFiles: [fileOf("init.hql", init)] })).toMatchObject([
      { form: "use", line: 0, origin: { path: "init.hql", line: 3 } },
      { reads: ["dw.orders"], line: 1 },
    ]);
  });

  test("passes the allow-lists", () => {
    const varsFiles = [fileOf("init.hql", "USE dw;\nADD JAR x.jar;")];
    expect(reasonsOf("SELECT 1", { varsFiles })).toEqual([expect.stringMatching(/^init.hql, line 2: The jar/)]);
  });
});
