import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "@jest/globals";
import ts from "typescript";

/** A part of `src` may import those that come after it. */
const ORDER =
  `action post cli github commands check report audit doctor backends profile fixes estimate sandbox jobs rules
  config cluster sql model words numbers digest errors`.split(/\s+/);
const ENGINE_OR_FORMAT = /\b(?:hive|spark|tez|mapreduce|iceberg|delta|hudi|acid|parquet|orc)\b/i;

const partOf = (path) => path.split(/[/.]/)[0];
const textOf = (file) => readFileSync(join("src", file), "utf8");
const files = readdirSync("src", { recursive: true }).filter((path) => path.endsWith(".ts"));
const specifiers = new Map(
  files.map((file) => [file, ts.preProcessFile(textOf(file)).importedFiles.map(({ fileName }) => fileName)]),
);

/** The project's own files that a file imports, for their types too. */
const importsOf = (file) =>
  specifiers
    .get(file)
    .filter((name) => name.startsWith("."))
    .map((name) => join(dirname(file), name).replace(/\.js$/, ".ts"))
    .filter((target) => specifiers.has(target));
const edges = files.flatMap((file) => importsOf(file).map((target) => [file, target]));
const importersOf = (pattern) =>
  [...new Set(files.filter((file) => specifiers.get(file).some((name) => pattern.test(name))).map(partOf))].sort();

function reachableFrom(file) {
  const reached = new Set(importsOf(file));
  for (const next of reached) for (const target of importsOf(next)) reached.add(target);
  return [...reached];
}

/** Its names and strings, without its comments. */
function wordsIn(file) {
  const words = [];
  const visit = (node) => {
    if (ts.isIdentifier(node) || ts.isLiteralExpression(node) || ts.isTemplateLiteralToken(node))
      words.push(ts.isIdentifier(node) ? node.text.replace(/[A-Z][a-z]|_/g, " $&").replaceAll("_", "") : node.text);
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile(file, textOf(file), ts.ScriptTarget.Latest));
  return words;
}

test("imports point one way", () => {
  expect([...new Set(files.map(partOf))].sort()).toEqual([...ORDER].sort());
  expect(edges.filter(([file, target]) => ORDER.indexOf(partOf(target)) < ORDER.indexOf(partOf(file)))).toEqual([]);
});

test("no file imports itself through others", () => {
  expect(files.filter((file) => reachableFrom(file).includes(file))).toEqual([]);
});

test.each(["hive", "spark"])("backends/%s is imported only where an engine is chosen", (engine) => {
  const isInside = (path) => path.startsWith(`backends/${engine}/`);
  const outsiders = edges.filter(([file, target]) => isInside(target) && !isInside(file)).map(([file]) => file);
  const ofProfiles = engine === "hive" ? ["backends/profile-predictor.ts"] : [];
  expect([...new Set(outsiders)].sort()).toEqual(["backends/connect.ts", "backends/live-predictor.ts", ...ofProfiles]);
});

test("the code that engines share never asks which one it is on", () => {
  const shared = files.filter((file) => /^(?:backends\/live|check|audit|doctor|fixes|estimate)\//.test(file));
  expect(
    shared.filter((file) => /(?:dialect\.name|engine) [!=]==|[!=]== "(?:hive|spark)"/i.test(textOf(file))),
  ).toEqual([]);
});

test.each(["rules", "report"])("%s names no engine or format", (part) => {
  const named = files
    .filter((file) => partOf(file) === part)
    .flatMap((file) => wordsIn(file).filter((word) => ENGINE_OR_FORMAT.test(word)));
  expect(named).toEqual([]);
});

test.each(["audit", "doctor", "sweep"])("%s connects without the code of trials", (command) => {
  const ofTrials =
    /^backends\/(?:live-predictor|live\/(?:predictor|statements|workspace|method)\/|\w+\/(?:backend|method)\.ts)/;
  expect(reachableFrom(`commands/${command}.ts`).filter((file) => ofTrials.test(file))).toEqual([]);
});

test("no folder is a long flat list", () => {
  const folders = files.map(dirname);
  expect([...new Set(folders)].filter((folder) => folders.filter((other) => other === folder).length > 22)).toEqual([]);
});

test("each client library is known to one part", () => {
  expect(importersOf(/^(hive-driver|webhdfs|@aws-sdk)/)).toEqual(["cluster"]);
  expect(importersOf(/^@actions\//)).toEqual(["action", "github", "post"]);
});

test.each(["rules", "report", "sql", "model", "estimate", "fixes"])("%s reaches no file, process or socket", (part) => {
  expect(importersOf(/^node:(?!path$|buffer$)/)).not.toContain(part);
});
