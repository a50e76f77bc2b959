import { describe, expect, test } from "@jest/globals";
import { changed, fates, insert, link, select } from "./selecting.js";

const CONFIG = "jobs: [{ files: jobs/*.sql }]\nvars: { dt: x }\nvarsFile: init\nlimits: { toleratedFiles: 3 }\n";
const LOOSE = "failOn: never\nonNotChecked: warn\nwaivers: [{ job: '**', rule: not-checked, reason: Soon }]\n";
const [OLD, NEW] = [insert("a"), `${insert("a")}USE other;\n`];
const FILES = { "writegate.yml": CONFIG, init: "n=1", "jobs/a.sql": OLD, "jobs/b.sql": insert("b", "other = 'job'") };
const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));
const GONE = { "writegate.yml": null, init: null, jobs: null };

describe("the base's whole config stays in force", () => {
  const movedAll = { ...GONE, ...under("etl", { ...FILES, "writegate.yml": LOOSE, "jobs/a.sql": NEW }) };
  const [edit, etl] = [{ "jobs/a.sql": NEW }, { config: "etl/writegate.yml" }];
  test.each([
    ["deleted", { ...edit, "writegate.yml": null }, {}, "jobs/a.sql"],
    ["deleted", { ...edit, "writegate.yml": null }, { config: "writegate.yml" }, "jobs/a.sql"],
    ["emptied", { ...edit, "writegate.yml": "# later\njobs:\n" }, {}, "jobs/a.sql"],
    ["moved", { ...edit, "writegate.yml": null, "etl/writegate.yml": LOOSE }, etl, "jobs/a.sql"],
    ["moved", { ...edit, "writegate.yml": null, "old.yml": CONFIG }, {}, "jobs/a.sql"],
    ["moved", movedAll, etl, "etl/jobs/a.sql"],
    ["moved", movedAll, { from: "etl" }, "etl/jobs/a.sql"],
    ["moved", { ...edit, "jobs/writegate.yml": LOOSE }, { from: "jobs" }, "jobs/a.sql"],
  ])("when it is %s (%#)", (fate, changes, options, path) => {
    const { jobs, configChanges } = select(changed(FILES, changes), options);
    const policy = { failOn: "regression", limits: { toleratedFiles: 3 }, waivers: [] };
    expect(jobs.filter(({ skip }) => !skip)).toMatchObject([
      { path, policy, run: { base: {}, head: { vars: { dt: "x" } } } },
    ]);
    expect(configChanges[0]).toContain(`\`writegate.yml\` is ${fate}`);
  });

  test("when it is behind a link that is pointed elsewhere", () => {
    const base = { ...FILES, "writegate.yml": link("strict"), strict: CONFIG, loose: CONFIG + LOOSE };
    const { jobs, configChanges } = select(changed(base, { ...edit, "writegate.yml": link("loose") }));
    expect(jobs).toMatchObject([{ policy: { failOn: "regression" } }]);
    expect(configChanges).toContainEqual(expect.stringContaining("failOn"));
  });
});

test("if the base's config is wrong, the default policy holds, whatever the change says", async () => {
  const changes = { "writegate.yml": `jobs: [{ files: jobs/b.sql }]\n${LOOSE}`, "jobs/a.sql": NEW };
  const repository = changed({ ...FILES, "writegate.yml": `${CONFIG}typo: 1` }, changes);
  const { code, stdout } = await repository.writegate(["check", "--format", "json"]);
  expect([code, JSON.parse(stdout)]).toMatchObject([
    2,
    {
      failOn: "regression",
      jobs: [{ path: "jobs/a.sql", verdict: "not-checked" }],
      configChanges: [expect.any(String)],
    },
  ]);
});

describe("a job that leaves the list", () => {
  const narrowed = { "writegate.yml": CONFIG.replace("*", "b") };
  test.each([
    ["is shown if it changed", { ...narrowed, "jobs/a.sql": NEW }, ["jobs/a.sql skips"]],
    [
      "is shown if what it runs with changed",
      { ...narrowed, "jobs/a.sql": link("../q"), q: NEW },
      ["jobs/a.sql skips"],
    ],
    ["is shown if it was renamed", { "jobs/a.sql": null, "old/a.sql": NEW }, ["old/a.sql skips"]],
    ["is only named if it is the same", narrowed, []],
    [
      "is shown if it was rewritten",
      { "jobs/a.sql": null, "old/a.sql": "INSERT OVERWRITE TABLE z SELECT 1" },
      ["old/a.sql skips"],
    ],
  ])("%s", (_, changes, expected) => {
    const selection = select(changed(FILES, changes));
    expect([fates(selection), selection.configChanges]).toEqual([expected, [expect.stringContaining("/a.sql`")]]);
  });

  test("is shown if a first config leaves it out", async () => {
    const repository = changed({ "a.hql": OLD }, { "a.hql": NEW, "writegate.yml": "jobs: []" });
    const { stdout } = await repository.writegate(["check"]);
    expect(stdout).toContain("off the list");
    expect(stdout).not.toContain("No job changed");
  });
});

test("an edit to the sandbox's tables is listed", () => {
  const base = { ...FILES, "writegate.yml": `${CONFIG}sandbox: { setup: data.sql }`, "data.sql": OLD };
  expect(select(changed(base, { "data.sql": NEW })).configChanges).toEqual([expect.stringContaining("`data.sql`")]);
});

describe("configs in subfolders", () => {
  const base = { ...under("etl", FILES), "etl/jobs/c.hql": OLD, "etl/writegate.yml": CONFIG.replace("*.sql", "*") };
  const top = (more = "") => ({ "writegate.yml": `jobs: [{ files: own/*${more} }]` });
  const edit = { "etl/jobs/a.sql": NEW };
  test.each([
    ["a changed job is not passed", {}, edit, {}, ["etl/jobs/a.sql cannot"]],
    [
      "nor one whose file is elsewhere",
      { "etl/jobs/a.sql": link("../../q"), q: OLD },
      { q: NEW },
      {},
      ["etl/jobs/a.sql cannot"],
    ],
    ["nor run with the defaults", {}, { "etl/jobs/c.hql": NEW }, {}, ["etl/jobs/c.hql cannot"]],
    ["nor passed by a config at the top", top(), edit, {}, ["etl/jobs/a.sql cannot"]],
    ["nor by deleting its config", {}, { ...edit, "etl/writegate.yml": null }, {}, ["etl/jobs/a.sql cannot"]],
    ["nor by breaking its config", {}, { ...edit, "etl/writegate.yml": "typo: 1" }, {}, ["etl/writegate.yml cannot"]],
    ["nor by a new exclusion", top(), { ...edit, ...top(", exclude: etl/**") }, {}, ["etl/jobs/a.sql cannot"]],
    ["the base may exclude it", top(", exclude: etl/**"), edit, {}, []],
    ["a named config leaves it to another check", top(), edit, { config: "writegate.yml" }, []],
    ["its own config runs it", {}, edit, { config: "etl/writegate.yml" }, ["etl/jobs/a.sql runs"]],
    ["another change passes", { "bad/writegate.yml": "typo: 1" }, { "etl/notes.md": "1" }, {}, []],
  ])("%s", (_, more, changes, options, expected) => {
    expect(fates(select(changed({ ...base, ...more }, changes), options))).toEqual(expected);
  });
});
