// Holds what users of the released version rely on. Anything may be added, and nothing may go.
import { readFileSync } from "node:fs";
import { expect, test } from "@jest/globals";
import { parse } from "yaml";
import { jsonSchema } from "../../../scripts/json-schema.js";
import { readBaseline } from "../../../src/audit/last-report.js";
import { parseConfig } from "../../../src/config/parse.js";
import { lostFields } from "../../fixtures/released/fields.js";
import { BASE, CALLS, CHANGE, RECORDED, readRecorded, recordedJson } from "../../fixtures/released/scenario.js";
import { Repository } from "../../support/repository.js";

const repository = Repository.with(BASE);
repository.commit(CHANGE);

const lost = (released, today) => released.filter((item) => !today.includes(item));

/** The commands and arguments that a help page lists, and each flag with whether it takes a value, and its choices. */
function termsOf(help) {
  const entries = help.split("\nExamples:")[0].split(/\n {2}(?=\S)/);
  const operands = entries[0].split("\n")[0].match(/[<[][\w.]+[>\]]/g);
  const listed = entries.slice(1).flatMap((entry) => {
    const [term] = entry.split(/ {2}|\n/);
    const names = term.match(/(?<=^|, )[\w-]+/g).map((name) => (/^-.*</.test(term) ? `${name} VALUE` : name));
    const choices = /\(choices:([^)]*)/.exec(entry)?.[1].match(/"\w+"/g) ?? [];
    return [...names, ...choices.map((choice) => `${names[0]} ${choice}`)];
  });
  return [...operands.map((operand) => operand.replace(/\w+/, "")), ...listed];
}

const helpPages = readRecorded("help.txt")
  .split(/^(?=Usage: )/m)
  .map((page) => [/^Usage: (writegate(?: \w+)?)/.exec(page)[1], page]);

test.each(helpPages)("`%s` has every released command, flag and choice", async (command, page) => {
  const { code, stdout } = await repository.writegate([...command.split(" ").slice(1), "--help"]);
  expect(code).toBe(0);
  expect(lost(termsOf(page), termsOf(stdout))).toEqual([]);
});

test("`writegate sandbox` has every released action", async () => {
  const { stderr } = await repository.writegate(["sandbox", "unknown"]);
  expect(lost(recordedJson("sandbox-actions"), /choices are (.*)\./.exec(stderr)[1].split(", "))).toEqual([]);
});

test.each(Object.entries(recordedJson("calls")))(
  "the exit code and JSON fields are kept: %s",
  async (name, released) => {
    const { code, stdout } = await repository.writegate(CALLS[name].split(" "));
    expect(code).toBe(released.code);
    expect(lostFields(released.report, JSON.parse(stdout))).toEqual([]);
  },
);

test("the Action has every released input, default and output, and requires no input", () => {
  const [released, today] = [readRecorded("action.yml"), readFileSync("action.yml", "utf8")].map((text) => parse(text));
  const inputsOf = ({ inputs }) => Object.entries(inputs).map(([name, input]) => `${name}=${input.default}`);
  expect(lost(inputsOf(released), inputsOf(today))).toEqual([]);
  expect(lost(Object.keys(released.outputs), Object.keys(today.outputs))).toEqual([]);
  expect(Object.values(today.inputs).filter(({ required }) => required)).toEqual([]);
});

/** Each key with each of its types and enum values, as `.waivers[].rule: not-checked`. */
function keysOf({ type = [], enum: values = [], anyOf = [], properties = {}, items, additionalProperties }, path = "") {
  return [
    ...[type, values].flat().map((allowed) => `${path}: ${allowed}`),
    ...anyOf.flatMap((choice) => keysOf(choice, path)),
    ...Object.entries(properties).flatMap(([key, schema]) => keysOf(schema, `${path}.${key}`)),
    ...(items ? keysOf(items, `${path}[]`) : []),
    ...(additionalProperties ? keysOf(additionalProperties, `${path}.*`) : []),
  ];
}

test("the config has every released key, type and enum value", () => {
  const released = keysOf(recordedJson("writegate.schema"));
  expect(released).toEqual(expect.arrayContaining([".waivers[].rule: not-checked", ".vars.*.partitionOf: string"]));
  expect(lost(released, keysOf(JSON.parse(jsonSchema())))).toEqual([]);
});

test.each([
  ["full", readFileSync("test/fixtures/released/full.yml")],
  ["empty", Buffer.from("")],
])("the %s config loads with the released values", (name, bytes) => {
  expect(parseConfig({ path: "writegate.yml", bytes })).toMatchObject(recordedJson("configs")[name]);
});

test.each(["audit", "audit-again"])("the released %s.json serves as a last report", (name) => {
  const [{ table, findings }] = recordedJson(name).tables;
  const warnings = [];
  const baseline = readBaseline(`${RECORDED}/${name}.json`, (warning) => warnings.push(warning));
  expect(baseline(table, findings[0].rule)).toBe(findings[0].count);
  expect(warnings).toEqual([]);
});
