import { renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { Repository } from "../../support/repository.js";
import { fates, insert, select } from "./selecting.js";

const CONFIG = "schema: ddl/*.sql\nvars: { dt: 2026-03-01 }\njobs:\n  - files: jobs/**\n";
const FILES = {
  "writegate.yml": CONFIG,
  "jobs/a.hql": insert("a"),
  "jobs/b.hql": insert("b", "id > 0"),
  "ddl/tables.sql": "CREATE TABLE dw.a (id INT) STORED AS ORC;\nCREATE TABLE dw.b (id INT) STORED AS ORC;\n",
};

const after = (changes, base = {}) => select(Repository.with({ ...FILES, ...base }).write(changes));
const config = (more) => ({ "writegate.yml": CONFIG + more });

describe("which jobs run", () => {
  test.each([
    ["an unrelated file", { "README.md": "Hello" }, []],
    ["an edit", { "jobs/a.hql": insert("a", "true") }, ["jobs/a.hql runs"]],
    ["an untracked job", { "jobs/新 job.hql": insert("c") }, ["jobs/新 job.hql is new"]],
    ["a deleted job", { "jobs/a.hql": null }, []],
    ["a comment", { "jobs/a.hql": `-- it's daily;\r\n${insert("a")}` }, ["jobs/a.hql skips"]],
    ["a hint", { "jobs/a.hql": insert("a").replace("SELECT", "SELECT /*+ MAPJOIN(e) */") }, ["jobs/a.hql runs"]],
    ["a shared setting", config("settings: { hive.merge.tezfiles: true }"), ["jobs/a.hql runs", "jobs/b.hql runs"]],
    ["a variable that one job uses", { "writegate.yml": CONFIG.replace("03-01", "03-02") }, ["jobs/a.hql runs"]],
    ["runsPerPartition", config("  - { files: jobs/b.hql, runsPerPartition: 24 }"), ["jobs/b.hql runs"]],
    ["a limit", config("limits: { toleratedFiles: 99 }"), []],
    [
      "one table's schema",
      { "ddl/tables.sql": FILES["ddl/tables.sql"].replace("ORC", "PARQUET") },
      ["jobs/a.hql runs"],
    ],
    ["a comment in the schema", { "ddl/tables.sql": `-- tables\n${FILES["ddl/tables.sql"]}` }, []],
    ["a missing varsFile", config("  - { files: jobs/b.hql, varsFile: gone.hql }"), ["jobs/b.hql cannot"]],
  ])("%s", (_, changes, expected) => {
    expect(fates(after(changes))).toEqual(expected);
  });

  test("a watched file", () => {
    expect(fates(after({ "dags/b.py": "x" }, config("  - { files: jobs/b.hql, watch: dags/** }")))).toEqual([
      "jobs/b.hql runs",
    ]);
  });

  test("a varsFile, for the jobs that use what changed", () => {
    const base = {
      ...config("varsFile: env.properties"),
      "env.properties": "day=1\nother=1",
      "jobs/b.hql": insert("b", "d = ${day}"),
    };
    expect(fates(after({ "env.properties": "day=2\nother=1" }, base))).toEqual(["jobs/b.hql runs"]);
    expect(fates(after({ "env.properties": "day=1\nother=2" }, base))).toEqual([]);
  });

  test("the file that a wrapper names, which then needs no entry of its own", () => {
    const base = { "jobs/run.sh": "hive -f sql/c.sql\n", "sql/c.sql": insert("c") };
    const selection = after({ "sql/c.sql": insert("c", "true") }, base);
    expect([fates(selection), selection.warnings]).toEqual([["jobs/run.sh runs"], []]);
    expect(Buffer.from(selection.jobs[0].run.base.readFile("sql/c.sql").bytes).toString()).toBe(insert("c"));
  });

  test("only the case that was added", () => {
    const cases = (list) => config(`  - { files: jobs/a.hql, cases: [${list}] }`);
    const { jobs } = after(cases("{ dt: x }, { dt: y }"), cases("{ dt: y }"));
    expect(jobs).toMatchObject([{ case: "dt=x", run: { head: { vars: { dt: "x" } }, base: undefined } }]);
  });

  test("a renamed job keeps its base and its limits", () => {
    const repository = Repository.with({
      ...FILES,
      ...config("  - { files: jobs/a.hql, limits: { toleratedFiles: 3 } }"),
    });
    renameSync(join(repository.root, "jobs/a.hql"), join(repository.root, "jobs/z.hql"));
    expect(fates(select(repository))).toEqual(["jobs/z.hql skips"]);
    const [job] = select(repository.write({ "jobs/z.hql": insert("a", "true") })).jobs;
    expect([job.run.base.file.path, job.policy.limits.toleratedFiles]).toEqual(["jobs/a.hql", 3]);
  });

  test("not those that changed on the base since the branch left it", () => {
    const repository = Repository.with(FILES);
    repository.git("switch", "main");
    repository.commit({ "jobs/b.hql": insert("b", "true") });
    repository.git("switch", "change");
    repository.commit({ "jobs/a.hql": insert("a", "true") });
    expect(fates(select(repository))).toEqual(["jobs/a.hql runs"]);
  });

  test("none beyond the base's maxJobs", () => {
    const changes = { ...config("maxJobs: 9"), "jobs/a.hql": insert("a", "true"), "jobs/b.hql": insert("b", "true") };
    expect(after(changes, config("maxJobs: 1")).jobs).toMatchObject([
      { run: {} },
      { problem: { reason: expect.stringContaining("maxJobs") } },
    ]);
  });

  test("a named file that git ignores is not its own base", () => {
    const repository = Repository.with({ ...FILES, ".gitignore": "tmp" }).write({ "tmp/x.hql": insert("x") });
    expect(fates(select(repository, { paths: ["tmp/x.hql"] }))).toEqual(["tmp/x.hql is new"]);
  });

  test("a link that leaves the repository is not read", () => {
    const [repository, outside] = [Repository.with(FILES), new Repository().write({ "x.hql": insert("x") })];
    symlinkSync(join(outside.root, "x.hql"), join(repository.root, "jobs/x.hql"));
    expect(select(repository).jobs).toMatchObject([
      { problem: { reason: expect.stringContaining("outside the repository") } },
    ]);
  });
});

test("a Hive write that no entry takes or excludes gets a warning", () => {
  const changes = { "etl/x.py": `run("${insert("x")}")`, "adhoc/y.sql": insert("y"), "docs/z.md": insert("z") };
  changes["report.json"] = JSON.stringify({ schemaVersion: 1, patch: `+ ${insert("x")}` }, undefined, 2);
  expect(after(changes, config("    exclude: adhoc/**")).warnings).toEqual([expect.stringContaining("`etl/x.py`")]);
});

test("an entry that matches no file gets a warning", () => {
  expect(after({}, config("  - files: jbs/*.hql")).warnings).toEqual([
    expect.stringContaining("`jbs/*.hql` matches no file"),
  ]);
});

describe("who decides", () => {
  const loosened =
    config(`  - { files: [jobs/a.hql, jobs/c.hql], limits: { maxFilesPerPartition: 999 }, vars: { dt: quiet } }
limits: { toleratedFiles: 500 }
sample: { wholeUpTo: 1B, slots: 2 }
allow: { transform: true }
failOn: never
waivers: [{ job: jobs/a.hql, rule: oversized-file, reason: Known }]`);

  test("the base, but for inputs, waivers and a new job's own limits", () => {
    const [old, added] = after({ ...loosened, "jobs/c.hql": insert("c") }).jobs;
    expect(old.policy).toMatchObject({
      limits: { toleratedFiles: 10, maxFilesPerPartition: 100 },
      failOn: "regression",
      waivers: [{}],
    });
    expect(old.run).toMatchObject({
      head: { vars: { dt: "quiet" }, allow: { transform: false } },
      base: { vars: { dt: "2026-03-01" } },
    });
    expect(old.run.sample).toEqual({
      wholeUpToBytes: 2 ** 30,
      keepForSeconds: 604_800,
      maxScanBytes: 2 ** 41,
      maxSizeBytes: 10 * 2 ** 30,
    });
    expect(added.policy.limits).toMatchObject({ toleratedFiles: 10, maxFilesPerPartition: 999 });
  });

  test("every loosening is listed", () => {
    const listed = after({ ...loosened, "jobs/c.hql": insert("c") }).configChanges.join("\n");
    const keys = [
      "toleratedFiles",
      "maxFilesPerPartition",
      "wholeUpTo",
      "slots",
      "transform",
      "failOn",
      "vars.dt",
      "Known",
      "own limits",
    ];
    expect(keys.filter((key) => !listed.includes(key))).toEqual([]);
  });

  test("a job that leaves the list is named, and a tightening is not", () => {
    const { jobs, configChanges } = after({
      ...config("    exclude: jobs/a.hql\nfailOn: any"),
      "jobs/a.hql": insert("a", "true"),
    });
    expect(jobs).toMatchObject([{ path: "jobs/a.hql", skip: expect.stringContaining("off the list") }]);
    expect(configChanges).toEqual(["`jobs/a.hql`: no longer taken by `jobs`, so not checked."]);
  });

  test("with no config on the base, the head's serves, and allows nothing", () => {
    const repository = Repository.with({ "jobs/a.hql": insert("a") }).write({
      ...loosened,
      "jobs/a.hql": insert("a", "true"),
    });
    const { jobs, configChanges } = select(repository);
    expect(jobs).toMatchObject([
      { policy: { failOn: "never" }, run: { base: {}, head: { allow: { transform: false } } } },
    ]);
    expect(configChanges).toEqual([expect.stringContaining("has no config")]);
  });

  test("a wrong config on the base holds up jobs, but not its own repair", () => {
    expect(fates(after(config(""), config("limit: 1")))).toEqual([]);
    expect(fates(after({ ...config(""), "jobs/a.hql": insert("a", "true") }, config("limit: 1")))).toEqual([
      "jobs/a.hql cannot",
    ]);
  });
});
