// Changes to files that a job does not run as SQL, and that still decide what it writes.
import { expect, test } from "@jest/globals";
import { changed, fates, insert, select } from "./selecting.js";

const [OLD, NEW] = [insert("a", "id > 0"), insert("a", "id > 1")];
const selected = (more, base, changes) =>
  select(changed({ "writegate.yml": `jobs: [{ files: "jobs/**" }]\n${more}`, ...base }, changes));

const SOURCING = { "jobs/w.sh": `. env.sh; hive -e "SET mapred.reduce.tasks=$R; ${OLD}"; post`, "env.sh": "R=1" };
const PROPERTIES = { "jobs/w.sh": `spark-sql --properties-file p.conf -e "${OLD}"`, "p.conf": "spark.a 1" };

test.each([
  ["a sourced value", SOURCING, { "env.sh": "R=900" }, ["jobs/w.sh runs"]],
  ["a sourced function", SOURCING, { "env.sh": `R=1; post() { hive -e "${NEW}"; }` }, ["jobs/w.sh runs"]],
  ["a sourced value that no call uses", SOURCING, { "env.sh": "R=1; MAIL=team" }, []],
  ["a library that cannot be read", { ...SOURCING, "env.sh": "if (" }, { "env.sh": "if ((" }, ["jobs/w.sh runs"]],
  ["a launch setting in a properties file", PROPERTIES, { "p.conf": "spark.a 2" }, ["jobs/w.sh runs"]],
  ["a folder that only a comment names", { "jobs/w.sh": "# see dags/\nspark-submit a.jar" }, { "dags/a.py": "1" }, []],
])("%s", (_, base, changes, expected) => {
  expect(fates(selected("", base, changes))).toEqual(expected);
});

test.each([
  'while read t; do hive -e "INSERT INTO dw.$t SELECT 1"; done < conf/tables.txt',
  't=$(head -1 conf/tables.txt); hive -e "INSERT INTO dw.$t SELECT 1"',
])("a file whose contents `vars` replaces in %j selects the job, with a warning", (wrapper) => {
  const base = { "jobs/w.sh": wrapper, "conf/tables.txt": "a" };
  const selection = selected("vars: { t: a }", base, { "conf/tables.txt": "b" });
  expect([fates(selection), selection.warnings]).toEqual([
    ["jobs/w.sh runs"],
    [expect.stringMatching(/`conf\/tables.txt` changed, but that was not measured.*`t`/)],
  ]);
});

test.each([
  ["for f in sql/*.hql; do hive -f $f; done", "vars: { f: sql/a.hql", "{ f: sql/b.hql }"],
  ["case $1 in a) hive -f sql/a.hql;; b) hive -f sql/b.hql;; esac", 'vars: { "1": a', '{ "1": b }'],
])("a changed file that %j does not run with its vars is not passed over", (wrapper, vars, otherCase) => {
  const base = { "jobs/w.sh": wrapper, "sql/a.hql": OLD, "sql/b.hql": OLD };
  const [job] = selected(`${vars} }`, base, { "sql/b.hql": NEW }).jobs;
  expect([job.path, job.problem.reason]).toEqual(["sql/b.hql", expect.stringMatching(/^`jobs\/w.sh` names.*`cases`/)]);

  const withCase = `jobs: [{ files: "jobs/**", cases: [{}, ${otherCase}] }]\n${vars} }`;
  const mended = selected("", { ...base, "writegate.yml": withCase }, { "sql/b.hql": NEW });
  expect(fates(mended)).toEqual(["jobs/w.sh runs"]);
});

test("a job that is selected only because it cannot be read says so", () => {
  const { warnings } = selected("", { "jobs/w.sh": "retry 3 hive -f $1" }, { "other.sql": NEW });
  expect(warnings).toContainEqual(expect.stringMatching(/`jobs\/w.sh` is listed only because.*`other.sql`/));
});

test("a new job that the same change excludes is shown as skipped", () => {
  const config = 'jobs: [{ files: "jobs/**", exclude: jobs/new.hql }]';
  const selection = selected("", { "jobs/a.hql": OLD }, { "jobs/new.hql": insert("new"), "writegate.yml": config });
  expect(fates(selection)).toEqual(["jobs/new.hql skips"]);
  expect(selection.configChanges).toEqual([expect.stringContaining("`jobs/new.hql` is new")]);
});

const BUCKETS = "ALTER TABLE dw.a CLUSTERED BY (id) INTO 512 BUCKETS;";
const RUN_ON = "DROP TABLE IF EXISTS dw.a\nCREATE TABLE dw.a (id int)";

test.each([
  ["new buckets with no CREATE", "", BUCKETS, ["jobs/a.hql cannot"]],
  ["the same buckets with no CREATE", BUCKETS, `${BUCKETS} ALTER TABLE dw.a ADD COLUMNS (n int);`, []],
  ["a CREATE after a missing semicolon", RUN_ON, `${RUN_ON} STORED AS ORC`, ["jobs/a.hql runs"]],
])("a schema file with %s", (_, before, after, expected) => {
  expect(fates(selected("schema: ddl.sql", { "jobs/a.hql": OLD, "ddl.sql": before }, { "ddl.sql": after }))).toEqual(
    expected,
  );
});
