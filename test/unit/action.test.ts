import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { expect, test } from "@jest/globals";
import { parse } from "yaml";
import { checkOut, GitHub } from "../support/github.js";
import { Repository } from "../support/repository.js";

const GOOD = "INSERT OVERWRITE TABLE dw.a SELECT * FROM ods.events;\n";
const REFUSED = "-- load\nLOAD DATA INPATH '/landing' INTO TABLE dw.a;\n";
const FILES = { "jobs/a.hql": GOOD, "jobs/b.hql": GOOD, "writegate.yml": "failOn: regression\n" };
const PERSON = { login: "reviewer", type: "User" };

/** A test with a stand-in server of its own, so that it can run beside the others. */
function onGitHub(name, body) {
  test.concurrent(name, async () => {
    const github = await GitHub.start();
    const run = (origin, options = {}) => github.runAction(github.pullRequest(origin, options), options);
    await body({ github, run }).finally(() => github.stop());
  });
}

function changed(files = { "jobs/a.hql": REFUSED }, base = {}) {
  const origin = Repository.with({ ...FILES, ...base });
  origin.commit(files);
  return origin;
}

const paths = ({ report }) => report.jobs.map(({ path }) => path);

test("action.yml runs on node24, and gives only the token a default", () => {
  const { runs, inputs } = parse(readFileSync("action.yml", "utf8"));
  expect(runs).toEqual({ using: "node24", main: "dist/action.js", post: "dist/post.js" });
  expect(Object.keys(inputs).filter((name) => "default" in inputs[name])).toEqual(["github-token"]);
});

// Jest overlaps only the tests of one block, so there is no `describe`. This one waits longest, and so comes first.
onGitHub("a comment that cannot be reached does not fail a pass", async ({ github }) => {
  const event = github.pullRequest(changed({ "README.md": "Hello" }));
  await github.stop();
  expect(await github.runAction(event)).toMatchObject({ code: 0, annotations: [{ level: "warning" }] });
});

onGitHub("a change to no job passes with no comment", async ({ github, run }) => {
  const { code, outputs, summary, annotations } = await run(changed({ "README.md": "Hello" }));
  expect([code, outputs.verdict, annotations, github.comments]).toEqual([0, "pass", [], []]);
  expect(summary).toContain("No job changed");
});

onGitHub(
  "the comment is made for an unchecked job, and turns green when the job leaves the change",
  async ({ github, run }) => {
    const origin = changed();
    const first = await run(origin);
    expect([first.code, first.outputs.verdict]).toEqual([2, "not-checked"]);
    expect(first.annotations).toMatchObject([{ level: "error", file: "jobs/a.hql" }]);
    expect(first.summary).toContain("`a` was not checked");
    expect(github.comments).toMatchObject([{ id: 1, body: expect.stringContaining("`a` was not checked") }]);

    origin.commit({ "jobs/a.hql": GOOD });
    expect((await run(origin)).code).toBe(0);
    expect(github.comments).toMatchObject([{ id: 1, body: expect.stringContaining("✅ No job changed") }]);
  },
);

onGitHub(
  "the comment is found on a later page, by marker and author, and its duplicates go",
  async ({ github, run }) => {
    const marked = "<!-- writegate:writegate.yml -->\nEarlier";
    github.addComment(marked, PERSON);
    for (let index = 0; index < 150; index++) github.addComment("Looks good", PERSON);
    const own = github.addComment(marked);
    github.addComment(marked);
    await run(changed());
    expect([github.comments[0].body, github.comments.length, github.comments.at(-1)]).toEqual([marked, 152, own]);
    expect(own.body).toContain("was not checked");
  },
);

onGitHub("the comment is kept with a person's token, and one for each key", async ({ github, run }) => {
  github.user = PERSON;
  const origin = changed();
  for (const key of ["eu", "us", "eu"]) await run(origin, { inputs: { "comment-key": key } });
  expect(github.comments.map(({ body }) => body.split("\n")[0])).toEqual([
    "<!-- writegate:eu -->",
    "<!-- writegate:us -->",
  ]);
});

onGitHub("the comment is left alone by a slow run whose commit is no longer the newest", async ({ github, run }) => {
  const origin = changed();
  const slow = github.pullRequest(origin);
  origin.commit({ "jobs/a.hql": GOOD });
  await run(origin);
  expect([(await github.runAction(slow)).code, github.comments]).toEqual([2, []]);
});

onGitHub("a comment that a fork's token may not write is only a warning", async ({ github, run }) => {
  github.readOnly = true;
  const { code, annotations, summary } = await run(changed({ "jobs/a.hql": GOOD + GOOD }), { fork: true });
  expect([code, annotations.at(-1)]).toEqual([
    2,
    { level: "warning", message: expect.stringContaining("read-only token") },
  ]);
  expect(summary).toMatch(/was not checked.*a fork gets no secrets/s);
});

function behindMain() {
  const origin = changed();
  origin.git("switch", "main");
  origin.commit({ "jobs/b.hql": REFUSED });
  origin.git("switch", "change");
  return origin;
}

onGitHub("the base is the merge's first parent, fetched if the clone is shallow", async ({ run }) => {
  const origin = behindMain();
  const result = await run(origin);
  expect([paths(result), result.report.base]).toEqual([
    ["jobs/a.hql"],
    { name: "main", commit: origin.git("rev-parse", "main") },
  ]);
});

onGitHub("the base is the merge base if the branch itself was checked out", async ({ run }) => {
  expect(paths(await run(behindMain(), { checkout: "change" }))).toEqual(["jobs/a.hql"]);
});

onGitHub("the base needs no fetch at depth 2, and gets advice if it cannot be fetched", async ({ github }) => {
  const offline = (depth) => {
    const event = github.pullRequest(changed(), { depth });
    event.workspace.git("remote", "remove", "origin");
    return github.runAction(event);
  };
  expect(paths(await offline(2))).toEqual(["jobs/a.hql"]);
  expect(await offline(1)).toMatchObject({ code: 2, report: { reason: expect.stringContaining("fetch-depth") } });
});

onGitHub("the base is never compared with itself", async ({ github }) => {
  const event = { ...github.pullRequest(changed(), { checkout: "main" }), name: "pull_request_target" };
  expect(await github.runAction(event)).toMatchObject({
    code: 2,
    report: { reason: expect.stringContaining("does not hold") },
  });
});

onGitHub("the base decides onNotChecked, and the change's attempt is shown", async ({ github, run }) => {
  const lenient = { "writegate.yml": "onNotChecked: warn\n" };
  expect((await run(changed({ "jobs/a.hql": REFUSED, ...lenient }))).code).toBe(2);
  expect(github.comments[0].body).toContain("`onNotChecked` goes from `fail` to `warn`");
  expect(await run(changed(undefined, lenient))).toMatchObject({ code: 0, outputs: { verdict: "not-checked" } });
});

const event = (origin, name, payload) => ({
  name,
  payload,
  sha: origin.git("rev-parse", "change"),
  workspace: checkOut(origin, "change"),
});

onGitHub("a merge queue is checked against its base, with no comment", async ({ github }) => {
  const origin = changed();
  const merge_group = { base_ref: "refs/heads/main", base_sha: origin.git("rev-parse", "main") };
  expect([paths(await github.runAction(event(origin, "merge_group", { merge_group }))), github.requests]).toEqual([
    ["jobs/a.hql"],
    [],
  ]);
});

onGitHub("a push to a branch is checked against the default branch", async ({ github }) => {
  const origin = changed();
  const payload = { before: origin.git("rev-parse", "HEAD"), repository: { default_branch: "main" } };
  origin.commit({ "README.md": "Hello" });
  const options = { env: { GITHUB_REF: "refs/heads/change" } };
  expect(paths(await github.runAction(event(origin, "push", payload), options))).toEqual(["jobs/a.hql"]);
});

onGitHub("a schedule checks every job", async ({ github }) => {
  expect(paths(await github.runAction(event(changed(), "schedule", {})))).toEqual(["jobs/a.hql", "jobs/b.hql"]);
});

onGitHub("a fork's SQL is refused under pull_request_target", async ({ github }) => {
  const refused = await github.runAction({
    ...github.pullRequest(changed(), { fork: true }),
    name: "pull_request_target",
  });
  expect(refused).toMatchObject({ code: 2, report: { reasonCode: "refused", jobs: [] } });
});

onGitHub(
  "a change of over 3,000 files is seen whole, and fits the comment, the summary and the annotations",
  async ({ github, run }) => {
    const files = Array.from({ length: 3100 }, (_, index) => [`jobs/${"long_name_".repeat(8)}${index}.hql`, REFUSED]);
    const { report, summary, annotations } = await run(changed(Object.fromEntries(files)));
    expect([report.jobs.length, annotations.length]).toEqual([3100, 10]);
    expect(github.comments[0].body).toContain("3,100 of 3,100 jobs were not checked");
    expect(Buffer.byteLength(summary)).toBeLessThan(2 ** 20);
  },
);

onGitHub("a file's name cannot give the runner a command", async ({ run }) => {
  const name = "::warning::x\n::add-mask::y ##[error]z.hql";
  const { stdout, stderr, annotations } = await run(
    changed({ [name]: REFUSED }, { "writegate.yml": "jobs: [{ files: '*' , exclude: '*.yml' }]" }),
  );
  expect(annotations).toMatchObject([{ level: "error", file: name }]);
  expect((stdout + stderr).replace(/^::error .*/m, "")).not.toMatch(/^\s*::|##\[/m);
});

onGitHub("a cancelled run is no pass, keeps the password to itself, and leaves the comment", async ({ github }) => {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const address = `127.0.0.1:${server.address().port}`;
  const inputs = {
    "hive-url": `jdbc:hive2://${address}`,
    "webhdfs-url": `http://${address}`,
    "hive-password": "hunter2",
  };
  const origin = changed({ "jobs/a.hql": GOOD + GOOD }, { "writegate.yml": "onNotChecked: warn\n" });
  const connected = once(server, "connection");
  const { child, finished } = await github.startAction(github.pullRequest(origin), { inputs });
  const [socket] = await connected;
  child.kill("SIGINT");
  await new Promise((heard) => child.stderr.on("data", (text) => text.includes("Cancelling") && heard()));
  socket.destroy();
  server.close();
  const cancelled = await finished;
  expect([cancelled.code, cancelled.report.reason, github.comments]).toEqual([
    2,
    expect.stringContaining("cancelled"),
    [],
  ]);
  expect(JSON.stringify(cancelled)).not.toContain("hunter2");
});
