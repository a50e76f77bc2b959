import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "@jest/globals";
import manifest from "../../../package.json" with { type: "json" };
import { config } from "../../support/checking.js";
import { Repository, startNode, temporaryFolder } from "../../support/repository.js";

const npm = (args, cwd) => execFileSync("npm", args, { cwd, encoding: "utf8", stdio: "pipe" }).trim();
const JOB = `SET mapred.reduce.tasks=4;
INSERT OVERWRITE TABLE prod.by_word PARTITION (word) SELECT product_id, category FROM ods.products DISTRIBUTE BY product_id`;

function packed() {
  const folder = temporaryFolder();
  return join(folder, npm(["pack", "--silent", "--pack-destination", folder], "."));
}

test.each([
  ["the package", packed],
  ["a git URL", () => `git+${pathToFileURL(resolve("."))}`],
])(
  "installed from %s into an empty folder, it fetches nothing and fails a bad job on the sandbox",
  async (_, source) => {
    const { root } = new Repository().write({ "package.json": "{}", "writegate.yml": config(), "job.hql": JOB });
    // Offline and with an empty cache, npm fails if it needs any other package, even just to prepare a git checkout.
    npm(["install", "--no-audit", "--offline", "--cache", temporaryFolder(), source()], root);
    expect(readdirSync(join(root, "node_modules")).filter((name) => !name.startsWith("."))).toEqual(["writegate"]);
    const writegate = (...args) => startNode([join(root, "node_modules/.bin/writegate"), ...args], root).finished;
    const shipped = readdirSync(join(root, "node_modules/writegate"));
    expect(shipped.sort()).toEqual(["LICENSE", "README.md", "package.json", ...manifest.files].sort());
    expect((await writegate("--version")).stdout).toBe(`${manifest.version}\n`);
    expect(await writegate("sandbox", "sql", "-e", "SELECT 6 * 7")).toMatchObject({ code: 0, stdout: "42\n" });
    expect(await writegate("check", "job.hql", "--no-fix")).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("20 small files"),
    });
  },
);
