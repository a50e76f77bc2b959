import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { Repository, temporaryFolder } from "../../support/repository.js";

function pathWith(tools) {
  const folder = temporaryFolder();
  for (const tool of tools) symlinkSync(execFileSync("which", [tool]).toString().trim(), join(folder, tool));
  return folder;
}

test.each([
  [["git"], /needs a JDK.*Install JDK 17/],
  [["git", "java", "javac"], /needs Maven.*apt install maven/],
])("with only %j, the sandbox says what to install", async (tools, message) => {
  const folder = temporaryFolder();
  const env = { PATH: pathWith(tools), JAVA_HOME: "", WRITEGATE_CACHE_DIR: folder, WRITEGATE_SANDBOX_DIR: "" };
  const { code, stderr } = await Repository.with({}).writegate(["sandbox", "start"], env);
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
});
