import fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { loosenings } from "../../../src/config/loosening.js";
import { parseConfig } from "../../../src/config/parse.js";
import { markdownOf } from "../../../src/report/markdown.js";
import { quoted } from "../../../src/words.js";
import { job, MiB, measured, output, partitions } from "../../support/results.js";
import { fileOf } from "../../support/scripts.js";

const parse = (config) => parseConfig(fileOf("writegate.yml", JSON.stringify(config)));
const nodesOf = (message) => fromMarkdown(markdownOf([{ paragraph: [message] }])).children[0].children;
const codeIn = (message) => nodesOf(message).flatMap(({ type, value }) => (type === "text" ? [] : [value]));
const changeTo = (config) => loosenings({ config: parse({}), folder: "." }, { config: parse(config), folder: "." }, []);

test("any name comes through a message as one code span", () => {
  const name = fc.string({ unit: fc.constantFrom("`", "``", "a", "a b", "*", "@b", "<i>", "\\", "|"), minLength: 1 });
  const property = fc.property(name, name, (first, second) => {
    expect(codeIn(`From ${quoted(first)} to ${quoted(second)}, by \`vars\`.`)).toEqual([first, second, "vars"]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("backticks in a config's key and value stay text", () => {
  expect(changeTo({ vars: { "a`b": "`dw`.`t` **x**", empty: "" } }).map(codeIn)).toEqual([
    ["vars.a`b", "`dw`.`t` **x**"],
    ["vars.empty", '""'],
  ]);
});

test("backticks in a waiver stay text", () => {
  const waiver = { job: "a`.hql", rule: "not-checked", table: "`t`", reason: "See `old` and ` too" };
  expect(codeIn(changeTo({ waivers: [waiver] })[0])).toEqual(["not-checked", "a`.hql", "`t`", "`old`", "`"]);
});

test("backticks in a wrong key or value stay text", () => {
  expect(() => parse({ "job`s": 1 })).toThrow("`` job`s `` is not a known key");
  expect(() => parse({ failOn: "`any`" })).toThrow('`` "`any`" `` is not one of');
});

test("backticks in the name of a table or of a partition column stay text", () => {
  expect(codeIn(job("a.hql", measured(output([], { table: "/out/a`b" }))).reason)).toContain("/out/a`b");
  const tiny = output(partitions(500, 1, MiB, (index) => `a\`b=${index}`));
  expect(codeIn(job("a.hql", measured(tiny)).findings[0].advice)).toContain("a`b");
});
