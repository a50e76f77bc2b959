import { describe, expect, test } from "@jest/globals";
import { parseProfile, printProfile } from "../../../src/profile/format.js";
import { Repository } from "../../support/repository.js";

const PROFILE = {
  version: 1,
  takenOn: "2026-03-01",
  freshForDays: 14,
  engine: "Hive 4.0.1 on Tez",
  settings: {},
  queues: { etl: 1_234_567 },
  leftOut: {},
  tables: {},
};
const TEXT = printProfile(PROFILE);
const parse = (text) => parseProfile({ path: "p.json", bytes: Buffer.from(text) });

test("a profile prints alike whatever the order of its keys, with large figures rounded", () => {
  expect(printProfile(Object.fromEntries(Object.entries(PROFILE).reverse()))).toBe(TEXT);
  expect(parse(TEXT).queues).toEqual({ etl: 1_230_000 });
});

test("a profile that was saved on Windows reads the same", () => {
  expect(parse(`\uFEFF${TEXT.replaceAll("\n", "\r\n")}`)).toEqual(parse(TEXT));
});

test.each([
  ["is cut short", TEXT.slice(0, -20), /is not JSON, or has been cut short\. Write it again/],
  ["is empty", "", /is not JSON/],
  ["is null", "null", /is no JSON object/],
  ["is a report", '{"schemaVersion":1}', /`version` is missing or wrong/],
  ["is of a later version", '{"version":2}', /has version 2, and this writegate reads 1\. Upgrade/],
  [
    "has a table with a wrong name",
    JSON.stringify({ ...PROFILE, tables: { "a.b'": {} } }),
    /`tables\.a\.b'` is missing or wrong/,
  ],
])("a file that %s is refused", (_, text, message) => {
  expect(() => parse(text)).toThrow(message);
});

describe("choosing the profile", () => {
  const check = async (repository, ...args) =>
    JSON.parse((await repository.writegate(["check", "--format=json", ...args])).stdout);
  const KEY = { "writegate.yml": "profile: p.json" };

  test("the key and the file are the base's", async () => {
    const repository = Repository.with({ ...KEY, "p.json": "{" }).write({
      "writegate.yml": "profile: q.json",
      "q.json": TEXT,
      "p.json": TEXT,
    });
    expect(await check(repository)).toMatchObject({
      exitCode: 0,
      warnings: [expect.stringContaining("`p.json` is not JSON")],
    });
    expect(await check(repository, "--no-profile")).toMatchObject({
      exitCode: 0,
      configChanges: [expect.stringContaining("`profile` goes from")],
    });
    expect((await check(repository, "--profile", "q.json")).exitCode).toBe(0);
  });

  test("a profile past its age warns, and a fresh one does not", async () => {
    const fresh = JSON.stringify({ ...PROFILE, takenOn: new Date().toISOString().slice(0, 10) });
    const repository = Repository.with({ ...KEY, "p.json": TEXT, "fresh.json": fresh, "a.hql": "SELECT 1" });
    expect((await check(repository)).warnings).toEqual([
      expect.stringMatching(/days old.*`writegate profile --out p.json`/),
    ]);
    expect((await check(repository, "--profile", "fresh.json")).warnings).toEqual([]);
  });

  test.each([
    [["--profile", "none.json"], "`none.json` cannot be read (ENOENT)"],
    [["--whole"], "A profile has no rows for `--whole`"],
  ])("%j is refused", async (args, reason) => {
    expect((await check(Repository.with({ ...KEY, "p.json": TEXT }), ...args)).reason).toContain(reason);
  });

  test("a change can bring the file that the base's key names, but no job is checked by it", async () => {
    const repository = Repository.with({ ...KEY, "a.hql": "SELECT 1" }).write({ "p.json": TEXT });
    expect((await check(repository)).exitCode).toBe(0);
    const { jobs } = await check(repository.write({ "a.hql": "INSERT INTO a.b SELECT 1" }));
    expect(jobs).toMatchObject([
      { verdict: "not-checked", reason: expect.stringContaining("There is no profile at `p.json` on `main`") },
    ]);
  });
});
