import { outlineOf } from "../../../src/jobs/sources/outline.js";
import { planReport } from "../../../src/report/plan.js";
import { namePattern } from "../../../src/sql/allow/allowances.js";
import { read, reasonsOf, sent } from "../../support/scripts.js";
import { EXPLOSIVE_TEMPLATES, INSERT, times } from "../../support/shapes.js";

test.each(Object.entries(EXPLOSIVE_TEMPLATES))("a template is refused, with its limit, for %s", (_, template) => {
  expect(reasonsOf(`${INSERT}'${template}'`)).toEqual([expect.stringMatching(/over the limit of \w/)]);
});

test.each([
  ["{{ ['a', 'b'] | join(', ') }}", "a, b"],
  ["{{ 'a-b'.replace('-', '_').split('_')[1] | replace('b', 'c') }}", "c"],
  ["{{ {'a': [1]} | tojson(indent=2) }}", '{ "a": [ 1 ] }'],
  ["{{ [{'n': 2}, {'n': 1}] | sort(attribute='n') | map(attribute='n') | join }}", "12"],
])("%s is within the limits", (tag, text) => {
  expect(sent(`{# a template #}SELECT '${tag}'`)).toEqual([`SELECT '${text}'`]);
});

test("picking from a large value in a loop does not count all that it holds", () => {
  const vars = { tables: JSON.stringify(Array.from({ length: 200 }, () => Array.from({ length: 100 }, (_, n) => n))) };
  const job = "{% set all = tables %}SELECT 0{% for i in range(200) %} + {{ all[i][1] }}{% endfor %}";
  expect(sent(job, { vars })).toEqual([`SELECT 0${" + 1".repeat(200)}`]);
});

test("a statement over thousands of tables is read whole, and its row in the plan is cut", () => {
  const statements = outlineOf(read(INSERT + times(5000, (n) => `* FROM d.t${n}`, " UNION ALL SELECT ")));
  const plan = { jobs: [{ path: "j.hql", runnable: true, missingVars: [], statements }], unlisted: [] };
  expect(JSON.parse(planReport(plan, "json")).jobs[0].statements[0].reads).toHaveLength(5000);
  expect(planReport(plan, "text")).toContain("d.t199 and 4,800 more");
});

test.each([
  [`${"*a".repeat(12)}*b`, "a".repeat(200), false],
  [`${"*a".repeat(12)}*b`, `${"a".repeat(200)}b`, true],
  ["a*b*1", "abb1b1", true],
  ["a**b.*", "ab.", true],
  ["a*b*b", "ab", false],
])("the allow-list entry %s against %s is %s", (entry, name, isAllowed) => {
  expect(namePattern(["x*y*z", entry]).test(name)).toBe(isAllowed);
});
