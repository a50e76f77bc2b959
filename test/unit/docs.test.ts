import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "@jest/globals";
import { fromMarkdown } from "mdast-util-from-markdown";
import { globSync } from "tinyglobby";
import { parse } from "yaml";
import manifest from "../../package.json" with { type: "json" };

const PAGES = globSync(["*.md", "docs/**/*.md"]).sort();

const read = (path) => readFileSync(path, "utf8");
const descendants = (node) => [node, ...(node.children ?? []).flatMap(descendants)];
const nodesOf = (page, ...types) => descendants(fromMarkdown(read(page))).filter(({ type }) => types.includes(type));

/** The anchors that GitHub gives a page's headings. */
const anchorsOf = (page) =>
  nodesOf(page, "heading").map((heading) =>
    descendants(heading)
      .map(({ value = "" }) => value.toLowerCase())
      .join("")
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );

const relativeLinksOf = (page) =>
  nodesOf(page, "link", "image", "definition")
    .map(({ url }) => url)
    .filter((url) => !/^\w+:/.test(url));

function targetOf(page, url) {
  const [path, anchor] = url.split("#");
  return { file: path ? join(dirname(page), path) : page, anchor };
}

test.each(PAGES)("every link in %s leads to a file, and to a heading in it", (page) => {
  const broken = relativeLinksOf(page).filter((url) => {
    const { file, anchor } = targetOf(page, url);
    return !existsSync(file) || (anchor !== undefined && !anchorsOf(file).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test("every npm script that a page names exists", () => {
  const named = PAGES.flatMap((page) => read(page).match(/(?<=npm run (?:-s )?)\w[\w:-]*/g) ?? []);
  expect(named).toContain("demo");
  expect(named.filter((script) => !(script in manifest.scripts))).toEqual([]);
});

test("the README links to every other page", () => {
  const linked = relativeLinksOf("README.md").map((url) => targetOf("README.md", url).file);
  expect(PAGES.filter((page) => !linked.includes(page))).toEqual(["README.md"]);
});

test("the README's workflow is the example workflow", () => {
  const workflows = nodesOf("README.md", "code").filter(({ lang }) => lang === "yaml");
  expect(workflows.map(({ value }) => parse(value))).toEqual([parse(read("examples/workflow.yml"))]);
});
