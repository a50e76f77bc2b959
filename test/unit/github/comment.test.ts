import { expect, test } from "@jest/globals";
import { BOT, GitHub } from "../../support/github.js";
import { Repository } from "../../support/repository.js";

const GOOD = "INSERT OVERWRITE TABLE dw.a SELECT * FROM ods.events;\n";
const REFUSED = { "jobs/a.hql": "LOAD DATA INPATH '/landing' INTO TABLE dw.a;\n" };
const EARLIER = "<!-- writegate:writegate.yml -->\nEarlier";
const PERSON = { login: "reviewer", type: "User" };
const REPORT = { id: 1, body: expect.stringContaining("was not checked") };
const WAIVER = "waivers: [{ job: jobs/a.hql, rule: not-checked, reason: Loads a file }]\n";

/** Each test has a server of its own, so that their waits overlap. */
async function run(prepare, change = REFUSED, base = {}) {
  const github = await GitHub.start();
  try {
    const origin = Repository.with({ "jobs/a.hql": GOOD, "writegate.yml": "failOn: regression\n", ...base });
    origin.commit(change);
    prepare(github);
    const { code, annotations } = await github.runAction(github.pullRequest(origin));
    const warning = annotations.find(({ message }) => message.startsWith("The comment"))?.message;
    const sent = (method) => github.requests.filter((route) => route.startsWith(method)).length;
    return { code, warning, comments: github.comments, sent };
  } finally {
    await github.stop();
  }
}

const inSeconds = (seconds) => String(Math.floor(Date.now() / 1000) + seconds);
const primary = (seconds) => ({
  message: "API rate limit exceeded",
  headers: { "x-ratelimit-remaining": "0", "x-ratelimit-reset": inSeconds(seconds) },
});
const secondary = (seconds, message = "You have exceeded a secondary rate limit") => ({
  message,
  headers: { "retry-after": String(seconds) },
});

// Jest overlaps only the tests of one block, so there is no `describe`, and those that wait longest come first.
test.concurrent.each([
  ["a person", "for good", PERSON, Infinity],
  ["a bot", "for good", BOT, Infinity],
  ["a person", "once", PERSON, 1],
])(
  "one comment is written when asking for the token of %s fails %s",
  async (_who, _when, user, times) => {
    const { comments } = await run((github) => {
      github.user = user;
      github.addComment(EARLIER);
      if (user === PERSON) github.addComment(EARLIER, { login: "other", type: "User" });
      github.fail("GET /user", 500, { times });
    });
    expect(comments).toMatchObject(user === PERSON ? [REPORT, { body: EARLIER }] : [REPORT]);
  },
  60_000,
);

test.concurrent.each([
  [403, primary(3600), /rate limit did not lift/, 1],
  [429, primary(3600), /rate limit did not lift/, 1],
  [403, secondary(600), /rate limit did not lift/, 1],
  [429, secondary(1), /rate limit did not lift/, 4],
  [500, {}, /Server Error\. Run the job again/, 4],
])(
  "a lasting %i %j is a warning, and is not blamed on a permission",
  async (status, fault, advice, posts) => {
    const { code, warning, sent } = await run((github) => github.fail("POST", status, { ...fault, times: Infinity }));
    expect([code, warning, sent("POST")]).toEqual([2, expect.stringMatching(advice), posts]);
    expect(warning).not.toContain("permission");
  },
  60_000,
);

test.concurrent.each([
  ["a 502 on the list", "GET /issues", 502, {}],
  ["a 503 on the pull request", "GET /pulls", 503, {}],
  ["a 500 on the POST", "POST", 500, {}],
  ["a 502 on a POST that was carried out", "POST", 502, { carriedOut: true }],
  ["a primary rate limit", "GET /issues", 403, primary(0)],
  ["a secondary rate limit", "POST", 403, secondary(1)],
  ["a 429 in other words", "POST", 429, secondary(1, "Too many requests")],
])("one comment is written after %s", async (_, route, status, fault) => {
  const { warning, comments, sent } = await run((github) => github.fail(route, status, fault));
  expect([warning, comments, sent("DELETE")]).toMatchObject([undefined, [REPORT], 0]);
});

test.concurrent("one comment is written after an update and a deletion that fail", async () => {
  const { warning, comments } = await run((github) => {
    for (const _ of [1, 2]) github.addComment(EARLIER);
    github.fail("PATCH", 500);
    github.fail("DELETE", 502, { carriedOut: true });
  });
  expect([warning, comments]).toMatchObject([undefined, [REPORT]]);
});

test.concurrent.each([
  ["a looser config", { "writegate.yml": "failOn: never\n" }, {}, "`failOn` goes from"],
  ["a job that waives itself", { ...REFUSED, "writegate.yml": WAIVER }, {}, "is now waived"],
  ["a job under an old waiver", REFUSED, { "writegate.yml": WAIVER }, "Loads a file"],
  ["a job taken off the list", { ...REFUSED, "writegate.yml": "jobs: []\n" }, {}, "jobs/a.hql"],
  ["a write that is no job", { "load.sql": GOOD }, {}, "load.sql"],
])("a green check gets a comment for %s", async (_, change, base, words) => {
  expect(await run(() => {}, change, base)).toMatchObject({
    code: 0,
    comments: [{ body: expect.stringContaining(words) }],
  });
});

test.concurrent("a green check gets none for an old glob that matches nothing", async () => {
  const base = { "writegate.yml": "jobs: [{ files: jobs/a.hql }, { files: gone.hql }]\n" };
  expect(await run(() => {}, { "README.md": "Hello" }, base)).toMatchObject({ code: 0, comments: [] });
});
