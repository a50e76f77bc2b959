import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "@jest/globals";
import { parse } from "yaml";
import { Repository } from "../support/repository.js";

const JOB = "INSERT OVERWRITE TABLE dw.a SELECT * FROM ods.events;\n";
const repository = (files = {}) => Repository.with({ "jobs/a.hql": JOB, ...files });

async function checked(where, ...args) {
  const { code, stdout, stderr } = await where.writegate(["check", "--format", "json", ...args]);
  expect(stderr).not.toMatch(/^\s+at /m);
  return { code, ...JSON.parse(stdout) };
}

test("no changed job is a pass, with nothing started", async () => {
  const run = await repository({ "writegate.yml": "hive: { url: sandbox }" }).writegate(["check"], {
    JAVA_HOME: "/nowhere",
  });
  expect(run).toEqual({
    code: 0,
    stdout: expect.stringMatching(/^✔ No job changed\n\nChecked against main at \w{7}\n$/),
    stderr: "",
  });
});

test("an edit to a comment is listed as skipped", async () => {
  const report = await checked(repository().write({ "jobs/a.hql": `-- daily\n${JOB}` }));
  expect(report).toMatchObject({
    code: 0,
    verdict: "pass",
    jobs: [{ path: "jobs/a.hql", verdict: "skipped", outputs: [], findings: [] }],
  });
});

test("a named file needs neither a config nor git, but does need a Hive URL", async () => {
  const report = await checked(new Repository().write({ "a.hql": JOB }), "a.hql");
  expect(report).toMatchObject({
    code: 2,
    verdict: "not-checked",
    jobs: [{ reasonCode: "config", reason: expect.stringMatching(/url/i) }],
  });
});

test.each([
  [["--base", "nowhere"], /`nowhere` is not in this clone/],
  [["--config", "other.yml"], /no config file at `other.yml`/],
  [["--config", "wrong.yml"], /Did you mean `failOn`/],
  [["--all", "jobs/a.hql"], /`--all` takes every job/],
  [["--all", "--config", "none.yml"], /No file matches `jobs`/],
  [["--whole", "--sample"], /cannot be used with/],
  [["--var", "dt"], /NAME=VALUE/],
  [["--bse", "main"], /Did you mean --base/],
])("check %j is not-checked, and still prints JSON", async (args, reason) => {
  const where = repository({ "wrong.yml": "failon: any", "none.yml": "jobs: [{ files: x/** }]" });
  expect(await checked(where, ...args)).toMatchObject({
    code: 2,
    schemaVersion: 1,
    verdict: "not-checked",
    reason: expect.stringMatching(reason),
  });
});

test("a missing file and a missing repository each say what to do", async () => {
  expect(await checked(repository(), "jobs/gone.hql")).toMatchObject({
    code: 2,
    jobs: [{ reason: expect.stringContaining("Correct the path") }],
  });
  expect(await checked(new Repository())).toMatchObject({
    code: 2,
    reason: expect.stringContaining("needs a git repository"),
  });
});

test("paths are taken from the current folder, and the config from the nearest above it", async () => {
  const waivers = "waivers: [{ job: jobs/a.hql, rule: not-checked, reason: No cluster yet }]";
  const inner = new Repository(`${repository({ "etl/writegate.yml": waivers, "etl/jobs/a.hql": JOB }).root}/etl/jobs`);
  expect(await checked(inner, "a.hql")).toMatchObject({
    code: 0,
    jobs: [{ path: "etl/jobs/a.hql", verdict: "skipped" }],
  });
});

test("--report writes JSON beside any format, and exits 2 if it cannot", async () => {
  const where = repository();
  const run = await where.writegate(["check", "--format", "markdown", "--report", "out/report.json"]);
  expect([run.stdout, JSON.parse(where.read("out/report.json")).verdict]).toEqual([
    expect.stringContaining("### ✅"),
    "pass",
  ]);
  expect(await where.writegate(["check", "--report", "jobs"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("cannot be written"),
  });
});

test("a sweep that cannot start still prints JSON", async () => {
  const { code, stdout } = await repository().writegate(["sweep", "--format=json", "--older-than=soon"]);
  const reason = expect.stringContaining("--older-than");
  expect([code, JSON.parse(stdout)]).toEqual([2, { schemaVersion: 1, dryRun: false, dropped: [], left: [], reason }]);
});

test("help exits 0, and no command or an unknown one exits 2", async () => {
  const runs = await Promise.all([["--help"], [], ["chekc"]].map((args) => new Repository().writegate(args)));
  expect(runs.map(({ code }) => code)).toEqual([0, 2, 2]);
});

test("every command's help has examples, and the manual has every flag and input", async () => {
  const pages = ["README.md", ...readdirSync("docs").map((page) => `docs/${page}`)];
  const manual = pages.map((page) => readFileSync(page, "utf8")).join("\n");
  const help = async (...args) => (await new Repository().writegate([...args, "--help"])).stdout;
  const commands = (await help()).split("Commands:")[1].match(/(?<=^ {2})(?!help)\w+/gm);
  expect(commands).toHaveLength(9);
  for (const command of commands) {
    const text = await help(command);
    expect(text).toContain(`Examples:\n  writegate ${command}`);
    const flags = [...text.matchAll(/^ {2}(-[\w-]+)/gm)].map(([, flag]) => flag);
    expect(flags.filter((flag) => flag !== "-h" && !new RegExp(`[\` ]${flag}\\b`).test(manual))).toEqual([]);
  }
  const inputs = Object.keys(parse(readFileSync("action.yml", "utf8")).inputs);
  expect(inputs.filter((input) => !manual.includes(`\`${input}\``))).toEqual([]);
});
