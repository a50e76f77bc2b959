import fc from "fast-check";
import picomatch from "picomatch";
import { globPattern } from "../../../src/config/glob-limits.js";
import { parseConfig } from "../../../src/config/parse.js";
import { fileOf } from "../../support/scripts.js";
import { anchorUses, EXPLOSIVE_CONFIGS, times } from "../../support/shapes.js";

const parse = (text) => parseConfig(fileOf("writegate.yml", text));

test.each(Object.entries(EXPLOSIVE_CONFIGS))("%s is refused, with its limit", (_, text) => {
  expect(() => parse(text)).toThrow(/^`writegate\.yml:\d+`.* the limit of \w/);
});

test.each([120, 3000])("%i uses of one anchor load", (count) => {
  const settings = parse(anchorUses(count)).jobs.map((job) => job.settings);
  expect(settings.slice(1)).toEqual(Array(count).fill({ "mapred.reduce.tasks": "1" }));
});

test("an alias means the latest anchor of its name, also in a merge", () => {
  const { jobs } = parse(`jobs:
  - { files: a, vars: &v { x: 1, y: 1 } }
  - { files: b, vars: &v { <<: { x: 2 }, y: 2 } }
  - { files: c, vars: { <<: *v, y: 3 } }`);
  expect(jobs[2].vars).toEqual({ x: "2", y: "3" });
});

test.each([
  "**/etl/**/*_*_*_*.{hql,sql}",
  `{${times(300, (n) => `team${n}/**/*.hql`, ",")}}`,
  "*/*/*/*/*/*/*/*/load_+([0-9]).hql",
])("an ordinary glob is accepted: %#", (glob) => {
  expect(parse(`jobs: [{ files: "${glob}" }]`).jobs[0].files).toEqual([glob]);
});

test("a glob's pattern takes the paths that picomatch takes", () => {
  const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 7 });
  const globs = textOf("*", "*a", "*ab", "*.", "*?", "b", "/", "**/", "{*a*,b}", "[ab]", "!(*a*b)");
  const property = fc.property(globs, fc.array(textOf("a", "b", "ab", ".", "/a"), { minLength: 30 }), (glob, paths) => {
    const [own, theirs] = [globPattern(glob), picomatch.makeRe(glob, { dot: true })];
    expect(paths.filter((path) => own.test(path))).toEqual(paths.filter((path) => theirs.test(path)));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
