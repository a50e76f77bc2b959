// Follows docs/tutorial.md in one shell, as a reader would. The page's code blocks are read like this:
// - `sh` holds commands. They must exit with 0, unless the paragraph before them says "exits with" another code.
// - `text` holds lines that those commands print, in order. A line of "…" stands for lines that the page leaves out.
// - Any other block is a file, whose path ends the paragraph before it.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { fromMarkdown } from "mdast-util-from-markdown";
import { harmlessly } from "../support/checking.js";
import { cleanEnvironment, temporaryFolder } from "../support/repository.js";
import { sql } from "../support/warehouse.js";

const PAGE = readFileSync("docs/tutorial.md", "utf8");

/** What the page cannot do here: there is no GitHub to clone from, and the other tests still need the sandbox. */
const LOCAL_EQUIVALENTS = {
  "https://github.com/OWNER/writegate.git": `'${resolve(".")}' writegate`,
  "writegate sandbox stop": "writegate sandbox status",
};
const GIT_IDENTITY = {
  GIT_AUTHOR_NAME: "test",
  GIT_AUTHOR_EMAIL: "test@example.com",
  GIT_COMMITTER_NAME: "test",
  GIT_COMMITTER_EMAIL: "test@example.com",
};

const linesOf = (text) => text.split("\n").map((line) => line.trim());

function stepsOf(page) {
  const steps = [];
  const nodes = fromMarkdown(page).children;
  for (const [index, { type, lang, value }] of nodes.entries()) {
    if (type !== "code") continue;
    const { start, end } = nodes[index - 1].position;
    const paragraph = page.slice(start.offset, end.offset);
    if (lang === "text") steps.at(-1).shown.push(...linesOf(value).filter((line) => line && line !== "…"));
    else if (lang === "sh") {
      const [, code = "0"] = /exits\s+with\s+(\d)/.exec(paragraph) ?? [];
      steps.push({ commands: value, code, shown: [] });
    } else {
      const [, path] = /`([^`]+)`:$/.exec(paragraph);
      steps.push({ commands: `cat > ${path} <<'END_OF_FILE'\n${value}\nEND_OF_FILE`, code: "0", shown: [] });
    }
  }
  return steps;
}

/** Gives each step's output, and the exit code of the last of its commands that failed. */
function run(steps) {
  const script = [
    "exec 2>&1; shopt -s expand_aliases; trap 'code=$?' ERR",
    ...steps.map(({ commands }) => `code=0\n${commands}\necho "END OF STEP $code"`),
  ].join("\n");
  const local = Object.entries(LOCAL_EQUIVALENTS).reduce((text, [from, to]) => text.replaceAll(from, to), script);
  const options = { cwd: temporaryFolder(), env: cleanEnvironment(GIT_IDENTITY), timeout: 280_000 };
  const output = spawnSync("bash", ["-c", local], options).stdout.toString();
  return Array.from(output.matchAll(/(.*?)END OF STEP (\d+)\n/gs), ([, printed, code]) => ({ printed, code }));
}

/** The first of the lines that was not printed after those before it. */
function firstMissing(shown, printed) {
  const lines = linesOf(printed);
  let next = 0;
  return shown.find((line) => {
    next = lines.indexOf(line, next) + 1;
    return next === 0;
  });
}

afterAll(() => sql("DROP DATABASE IF EXISTS shop CASCADE"));

test("the tutorial's commands exit and print as the page says, and leave the sandbox as it was", async () => {
  for (const text of Object.keys(LOCAL_EQUIVALENTS)) expect(PAGE).toContain(text);
  const steps = stepsOf(PAGE);
  const checks = steps.filter(({ commands }) => commands.startsWith("writegate check"));
  expect(checks.map(({ code }) => code)).toEqual(["1", "0"]);

  const results = await harmlessly(() => run(steps));
  expect(results).toHaveLength(steps.length);
  const faults = steps.flatMap(({ commands, code, shown }, index) => {
    const missing = firstMissing(shown, results[index].printed);
    return results[index].code === code && !missing ? [] : { commands, missing, ...results[index] };
  });
  expect(faults).toEqual([]);
});
