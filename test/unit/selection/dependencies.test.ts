import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { Repository } from "../../support/repository.js";
import { changed, fates, insert, lay, link, select } from "./selecting.js";

const [OLD, NEW] = [insert("a", "id > 0"), insert("a", "id > 1")];
const config = (more = "", entry = "") => ({ "writegate.yml": `jobs: [{ files: "jobs/**"${entry} }]\n${more}` });
const RUNS = ["jobs/a runs"];
const textOf = ({ bytes }) => Buffer.from(bytes).toString();
const holds = (_, base, changes, expected) =>
  expect(fates(select(changed({ ...config(), ...base }, changes)))).toEqual(expected);

describe("links", () => {
  const versions = { "v1/q.sql": OLD, "v2/q.sql": NEW };
  const viaFolder = { ...versions, now: link("v1"), "jobs/a": "#!/bin/sh\nhive -f now/q.sql" };
  const chain = { ...versions, hop: link("v1/q.sql"), "jobs/a": link("../hop") };

  test.each([
    ["the end of a chain", chain, { "v1/q.sql": NEW }],
    ["the middle of a chain", chain, { hop: link("v2/q.sql") }],
    ["the job's own link", chain, { "jobs/a": link("../v2/q.sql") }],
    ["a link that becomes a file", chain, { hop: NEW }],
    ["a file that becomes a link", { ...versions, "jobs/a": OLD }, { "jobs/a": link("../v2/q.sql") }],
  ])("%s runs the job, with the base's own text", (_, base, changes) => {
    const [{ run }] = select(changed({ ...config(), ...base }, changes)).jobs;
    expect([textOf(run.base.file), textOf(run.head.file)]).toEqual([OLD, NEW]);
  });

  test.each([
    ["a file behind a linked folder", viaFolder, { "v1/q.sql": NEW }, RUNS],
    ["a folder's link", viaFolder, { now: link("v2") }, RUNS],
    ["a linked folder that becomes a real one", viaFolder, { now: null, "now/q.sql": NEW }, RUNS],
    ["a file that no link leads to", viaFolder, { "v2/q.sql": OLD }, []],
    ["a comment behind a link", chain, { "v1/q.sql": `-- note\n${OLD}` }, ["jobs/a skips"]],
    ["a link that starts to dangle", chain, { "v1/q.sql": null }, ["jobs/a cannot"]],
    ["a loop", chain, { hop: link("jobs/a") }, ["jobs/a cannot"]],
    ["a linked folder of jobs", { ...versions, "jobs/x": link("../v1") }, { "v1/q.sql": NEW }, ["jobs/x/q.sql runs"]],
    [
      "links to their own folders",
      { "jobs/a": OLD, "jobs/up": link(".."), "jobs/in": link(".") },
      { "jobs/a": NEW },
      RUNS,
    ],
    ["a job with a second name", { "jobs/1/a": OLD, "jobs/2": link("1") }, { "jobs/1/a": NEW }, ["jobs/1/a runs"]],
    [
      "a linked varsFile",
      { ...config("varsFile: init"), init: link("real"), real: "SET hive.merge.tezfiles=true;", "jobs/a": OLD },
      { real: "SET hive.merge.tezfiles=false;" },
      RUNS,
    ],
    [
      "a watched folder that is a link",
      { ...config("", ", watch: dags"), dags: link("real"), "real/a.py": "1", "jobs/a": OLD },
      { "real/a.py": "2" },
      RUNS,
    ],
  ])("%s", holds);
});

describe("files that a wrapper opens", () => {
  const wrapper = { "jobs/a": "#!/bin/sh\nhive -f sql/q", "sql/q": OLD, ...config("", ", exclude: jobs/sql/*") };
  test.each([
    ["one with no extension", wrapper, { "sql/q": NEW }, RUNS],
    ["a new one that hides it", wrapper, { "jobs/sql/q": NEW }, RUNS],
    ["a deleted one that hid it", { ...wrapper, "jobs/sql/q": NEW }, { "jobs/sql/q": null }, RUNS],
    ["a comment in it", wrapper, { "sql/q": `-- note\n${OLD}` }, []],
    [
      "one that is named in pieces",
      { "jobs/a": `#!/bin/sh\ne=pr; hive -i "c/\${e}od.rc" -e "${OLD}"`, "c/prod.rc": "SET hive.merge.tezfiles=true;" },
      { "c/prod.rc": "SET hive.merge.tezfiles=false;" },
      RUNS,
    ],
    [
      "in a job that is a wrapper only once it is rendered",
      { ...wrapper, ...config('vars: { top: "#!/bin/sh" }'), "jobs/a": "{{ top }}\nhive -f sql/q" },
      { "sql/q": NEW },
      RUNS,
    ],
  ])("%s", holds);
});

describe("a job that cannot be read", () => {
  const including = {
    "jobs/a": "SELECT 1 {% include 'p/one.j2' %}",
    "p/one.j2": "{% include 'two.j2' %}",
    "p/two.j2": "a",
  };
  const refused = { "jobs/a": "LOAD DATA INPATH '${from}' INTO TABLE t;", ...config("vars: { from: x }") };
  const blind = { "jobs/a": '#!/bin/sh\nhive -f "$1"', "sql/q.hql": OLD };
  test.each([
    ["runs for a file that it names", including, { "p/one.j2": "b" }, RUNS],
    ["runs for a file that that one names", including, { "p/two.j2": "b" }, RUNS],
    ["runs for a file that it sources", { "jobs/a": "source /etl/q;", q: "USE a;" }, { q: "USE b;" }, RUNS],
    [
      "runs for a folder that it names",
      { "jobs/a": "#!/bin/sh\nhive -f sql/$1", "sql/q": "USE a" },
      { "sql/q": "USE b" },
      RUNS,
    ],
    ["runs for a write that nothing else takes", blind, { "sql/q.hql": NEW }, RUNS],
    ["runs for a variable in what is refused", refused, config("vars: { from: y }"), RUNS],
    ["runs if only the base can be read", { "jobs/a": "USE ${db};", ...config("vars: { db: x }") }, config(), RUNS],
    [
      "runs for the table of what is refused",
      { ...refused, ...config("schema: t"), t: "CREATE TABLE t (a INT)" },
      { t: "CREATE TABLE t (b INT)" },
      RUNS,
    ],
    [
      "does not hold up a write if it only lacks a value",
      { "jobs/a": `#!/bin/sh\nhive -e "${insert("a")}"` },
      { q: NEW },
      [],
    ],
    ["does not hold up a comment in such a write", blind, { "sql/q.hql": `-- note\n${OLD}` }, []],
    ["does not hold up another variable", refused, config("vars: { from: x, other: y }"), []],
    ["does not hold up another file", { ...including, "jobs/b": blind["jobs/a"] }, { "app.py": "1" }, []],
    ["does not hold up a comment", refused, { "jobs/a": `-- note\n${refused["jobs/a"]}` }, ["jobs/a skips"]],
  ])("%s", holds);
});

describe("schema", () => {
  const base = {
    ...config("schema: ddl/"),
    "ddl/top.sql": "CREATE VIEW s.top AS SELECT * FROM s.mid",
    "ddl/deep/mid.sql": "CREATE VIEW s.mid AS SELECT * FROM s.t",
    "ddl/t.sql": "CREATE TABLE s.t LIKE s.model",
    "ddl/model.sql": "CREATE TABLE s.model (id INT)",
    "jobs/a": "CREATE TEMPORARY VIEW own AS SELECT * FROM s.top; INSERT INTO s.o SELECT * FROM own",
    "jobs/b": OLD,
  };
  const gap = { ...base, "ddl/top.sql": "CREATE VIEW s.top AS SELECT ${n} FROM s.mid" };
  test.each([
    ["a view behind a view", base, { "ddl/deep/mid.sql": "CREATE VIEW s.mid AS SELECT id FROM s.t" }, RUNS],
    ["the model of the table behind them", base, { "ddl/model.sql": "CREATE TABLE s.model (id STRING)" }, RUNS],
    ["a view that lacks a value", gap, { "ddl/top.sql": "CREATE VIEW s.top AS SELECT ${n}, 2 FROM s.mid" }, RUNS],
    ["what is behind such a view", gap, { "ddl/t.sql": null }, RUNS],
    [
      "a second job over the same view",
      { ...base, "jobs/c": base["jobs/a"] },
      { "ddl/t.sql": null },
      [...RUNS, "jobs/c runs"],
    ],
    ["a deleted definition", base, { "ddl/t.sql": null }, RUNS],
    ["a definition that moves", base, { "ddl/t.sql": null, "ddl/u.sql": `\n${base["ddl/t.sql"]}` }, []],
    [
      "views in a circle",
      { ...base, "ddl/t.sql": "CREATE VIEW s.t AS SELECT * FROM s.top" },
      { "ddl/model.sql": "" },
      [],
    ],
    [
      "a linked file",
      { ...base, "ddl/t.sql": link("../t"), t: "CREATE TABLE s.t (a INT)" },
      { t: "CREATE TABLE s.t (b INT)" },
      RUNS,
    ],
    [
      "a variable in a view",
      { ...base, ...config("schema: ddl\nvars: { n: 1 }"), "ddl/t.sql": "CREATE VIEW s.t AS SELECT ${n} id" },
      config("schema: ddl\nvars: { n: 2 }"),
      RUNS,
    ],
  ])("%s", holds);
});

test("a `watch` or `schema` glob that matches no file gets a warning", () => {
  const base = {
    ...config("schema: [ddl, dll/*]", ", watch: [dags/, dgas]"),
    "jobs/a": OLD,
    "ddl/t": "",
    "dags/a": "",
  };
  expect(select(changed(base, {})).warnings).toEqual([
    expect.stringContaining("`watch` glob `dgas` matches no file"),
    expect.stringContaining("`schema` glob `dll/*` matches no file"),
  ]);
});

describe("a submodule", () => {
  function withSubmodule(files = { ...config(), "jobs/a": "#!/bin/sh\nhive -f lib/q.hql", "jobs/b": OLD }) {
    const outer = Repository.with(files);
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", Repository.with({ "q.hql": OLD }).root, "lib");
    outer.git("branch", "--force", "main", outer.commit());
    return [outer, new Repository(join(outer.root, "lib"))];
  }

  test.each([
    ["bumped", (inner) => inner.commit({ "q.hql": NEW })],
    ["edited and not committed", (inner) => lay(inner, { "q.hql": NEW })],
  ])("that is %s is compared file by file", (_, edit) => {
    const [outer, inner] = withSubmodule();
    inner.commit({ "other.txt": "1" });
    expect(fates(select(outer))).toEqual([]);
    edit(inner);
    const { jobs } = select(outer);
    expect([fates({ jobs }), textOf(jobs[0].run.base.readFile("lib/q.hql"))]).toEqual([RUNS, OLD]);
  });

  test("holds jobs, which are not checked if it is not checked out", () => {
    const [outer, inner] = withSubmodule({ "writegate.yml": "jobs: [{ files: lib/*.hql }]" });
    inner.commit({ "q.hql": NEW });
    outer.commit();
    expect(fates(select(outer))).toEqual(["lib/q.hql runs"]);
    outer.git("submodule", "deinit", "--force", "lib");
    expect(fates(select(outer))).toEqual(["lib cannot"]);
  });

  test("that is not checked out holds up only the jobs that use it", () => {
    const [outer, inner] = withSubmodule();
    inner.commit({ "other.txt": "1" });
    outer.commit();
    outer.git("submodule", "deinit", "--force", "lib");
    const selection = select(outer);
    expect([fates(selection), selection.warnings]).toEqual([RUNS, [expect.stringContaining("`lib` changed")]]);
  });

  test("without the base's commit proves nothing", () => {
    const [outer] = withSubmodule();
    outer.git("update-index", "--cacheinfo", `160000,${"1".repeat(40)},lib`);
    outer.git("commit", "--message", "Point at a commit that is not here");
    outer.git("branch", "--force", "main");
    outer.commit();
    expect(fates(select(outer))).toEqual(RUNS);
  });
});
