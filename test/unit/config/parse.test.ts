import { readFileSync } from "node:fs";
import { expect, test } from "@jest/globals";
import { parse } from "yaml";
import { jsonSchema } from "../../../scripts/json-schema.js";
import { defaultConfig, parseConfig } from "../../../src/config/parse.js";

const read = (text) => parseConfig({ path: "writegate.yml", bytes: Buffer.from(text) });

test("an empty file gives the defaults", () => {
  expect(read("# nothing yet\nlimits:\n")).toEqual(defaultConfig());
  expect(defaultConfig()).toMatchObject({
    hive: { scratchDatabase: "writegate", callTimeout: 60, statementTimeout: 1800 },
    jobs: [{ files: ["**/*.hql"] }],
    limits: { minAverageFileSize: 16e6, targetFileSize: 2 ** 27, maxFileSize: 2 ** 30, maxFilesPerPartition: 100 },
    sample: { wholeUpTo: 2 ** 30, keepFor: 604_800, maxScan: 2 ** 41, maxSize: 10 * 2 ** 30 },
    maxJobs: 50,
  });
});

test.each([
  ["32MB", 32e6],
  ["32 MiB", 32 * 2 ** 20],
  ["1.5kb", 1500],
  ["0B", 0],
])("the size %s is %i bytes", (size, bytes) => {
  expect(read(`limits: { minAverageFileSize: ${size} }`).limits.minAverageFileSize).toBe(bytes);
});

test("values that go into SQL stay as they were typed", () => {
  const config = read(
    'vars: { hour: 07, v: 1.10, dt: 2026-03-01, n: null, e: "", big: 12345678901234567890 }\nsettings: { a.b: True }',
  );
  expect(config.vars).toEqual({
    hour: "07",
    v: "1.10",
    dt: "2026-03-01",
    n: "null",
    e: "",
    big: "12345678901234567890",
  });
  expect(config.settings).toEqual({ "a.b": "True" });
});

test("a variable with no value yet is unset", () => {
  expect(read("vars:\n  dt:\n  region: eu\n").vars).toEqual({ region: "eu" });
});

test("a byte-order mark and CRLF change nothing", () => {
  const text = "vars:\n  city: 北京\njobs:\n  - files: jobs/*.hql\n";
  expect(read(`\ufeff${text.replaceAll("\n", "\r\n")}`)).toEqual(read(text));
});

test.each([
  ["failOn: any\nlimit: {}", /writegate.yml:2.*`limit` is not a known key. Did you mean `limits`\?/],
  ["jobs:\n  - files: a\n    runPerPartition: 2", /:3`: `jobs\[0\]`.*Did you mean `runsPerPartition`/],
  ["limits:\n  maxFileSize: 32", /`limits.maxFileSize`: "32" has no unit. Write 32MiB/],
  ["limits: { targetFileSize: 0B }", /must be more than zero/],
  ["sample: { keepFor: soon }", /"soon" is not understood/],
  ["sample: { slots: 0 }", /"0" is not a whole number of 1 or more/],
  ["failOn: always", /"always" is not one of: regression, any, never/],
  ["waivers: [{ job: a, rule: average-file-size }]", /`waivers\[0\].reason`: is missing/],
  ["waivers: [{ job: a, rule: not-checked, reason: r, until: 2027-02-30 }]", /is not a date/],
  ["vars: { dt: { partitionOf: events } }", /database.table.column/],
  ["schema: [**/*.sql]", /must be quoted/],
  ["failOn: any\nfailOn: never", /given twice/],
  ["hive:\n\turl: sandbox", /tab/],
  ['maxJobs: "100"', /without quotes/],
  ["hive:\n  url:\u00a0sandbox", /:2` has a no-break space/],
  ["schema: ddl\\*.sql", /with `\/` between folders/],
  ["- a", /must be a map/],
  [Buffer.from("failOn: any", "utf16le"), /not UTF-8/],
])("refuses %j", (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test.each([
  "hive: { password: hunter2 }",
  "hive: { url: 'jdbc:hive2://h:1/d;password=hunter2' }",
  "hive: { webhdfs: 'http://u:hunter2@h:1' }",
])("refuses the password in %j, and does not repeat it", (text) => {
  expect(() => read(text)).toThrow(/WRITEGATE_HIVE_PASSWORD/);
  expect(() => read(text)).not.toThrow(/hunter2/);
});

test("the published JSON Schema is up to date (npm run schema)", () => {
  expect(JSON.parse(readFileSync("writegate.schema.json", "utf8"))).toEqual(JSON.parse(jsonSchema()));
});

test("the manual names every key, and its examples are valid", () => {
  const manual = readFileSync("docs/config.md", "utf8");
  const keys = new Set();
  JSON.parse(jsonSchema(), (name, value) => {
    if (name === "properties" && !value.anyOf) for (const key of Object.keys(value)) keys.add(key);
    return value;
  });
  expect([...keys].filter((key) => !new RegExp(`[\`.]${key}\``).test(manual))).toEqual([]);
  const examples = Array.from(manual.matchAll(/```yaml\n(.*?)```/gs), ([, text]) => text);
  expect(examples.map((text) => Object.keys(read(text)))).toEqual(
    examples.map((text) => expect.arrayContaining(Object.keys(parse(text)))),
  );
});
