import { setFlagsFromString } from "node:v8";
import { readDdl } from "../../../src/jobs/schema/read-schema.js";
import { sameCode } from "../../../src/jobs/sources/fingerprint.js";
import { holdsHiveWrite } from "../../../src/jobs/sources/holds-write.js";
import { defaults, fileOf, read } from "../../support/scripts.js";

const LENGTH = 5 * 1024 * 1024 - 200;
const INSERT = "INSERT INTO t SELECT";
const TOO_LONG = /too long to be read|over the limit/;

// V8 stops optimising regular expressions once a process has compiled many, and only then do long runs overflow.
beforeAll(() => setFlagsFromString("--no-regexp-optimization"));
afterAll(() => setFlagsFromString("--regexp-optimization"));

describe.each([
  ["Latin-1", `${"a".repeat(LENGTH)}é`],
  ["two-byte", `${"a".repeat(LENGTH)}中`],
])("5 MiB of %s text in place of LONG", (_, long) => {
  const filled = (shape) => shape.replace("LONG", long);

  test.each([`${INSERT} 'LONG'`, `${INSERT} -- LONG\n1`, `${INSERT} /* LONG */ 1`, `{# LONG #}${INSERT} 1`])(
    "%j is read",
    (shape) => {
      const { sessions, problems } = read(filled(shape));
      expect(problems).toEqual([]);
      expect(sessions.flat().map(({ writes }) => writes)).toEqual([["default.t"]]);
    },
  );

  test.each([
    ["a.hql", "SET `LONG`=1"],
    ["a.hql", "RESET spark.LONG"],
    ["a.hql", `${INSERT} \${LONG}`],
    ["a.hql", `${INSERT} '{{ LONG }}'`],
    ["a.sh", 'X="LONG"\nrun $X'],
    ["a.sh", "LONG"],
    ["a.sh", 'hive --LONG -e "USE a"'],
    ["a.sh", '(( LONG )); hive -e "USE a"'],
    ["a.sh", "sudo LONG hive"],
  ])("%s with %j gives statements or a problem, and differs from another file", (path, shape) => {
    const { sessions, problems } = read(filled(shape), { path });
    expect(sessions.flat().length + problems.length).toBeGreaterThan(0);
    expect(sameCode(fileOf(path, filled(shape)), fileOf(path, "USE a"))).toBe(false);
  });

  test("a write is still reported in a file that cannot be searched", () => {
    expect(holdsHiveWrite(fileOf("a.py", filled("CREATE LONG; CREATE TABLE t AS SELECT 1")))).toBe(true);
  });

  test("a schema file is refused, as a whole or for the table", () => {
    let reason;
    try {
      reason = readDdl(fileOf("ddl.sql", filled("CREATE TABLE LONG (a int)")), defaults).parts[0].entry.problem.reason;
    } catch (error) {
      reason = error.problem.reason;
    }
    expect(reason).toMatch(TOO_LONG);
  });
});
