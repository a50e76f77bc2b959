// Runs the tests that start the built command line or Action, on the Node that action.yml names. Arguments go to jest.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { globSync } from "tinyglobby";
import { parse } from "yaml";
import { fromCondaForge } from "../test/servers/tools.js";

const STARTS_BUILT_CODE = /\.(?:writegate|runAction|startAction)\(/;

const major = parse(readFileSync("action.yml", "utf8")).runs.using.replace("node", "");
const bin = process.version.startsWith(`v${major}.`)
  ? dirname(process.execPath)
  : join(fromCondaForge(`nodejs=${major}`, "bin/node"), "bin");
// The tests start their processes with the Node that runs jest, which is the first one on the PATH.
const env = { ...process.env, PATH: `${bin}${delimiter}${process.env.PATH}` };
const run = (command: string, args: string[]): number =>
  spawnSync(command, args, { env, stdio: "inherit" }).status ?? 1;

const unitTests = globSync("test/unit/**/*.test.ts").filter((file) =>
  STARTS_BUILT_CODE.test(readFileSync(file, "utf8")),
);
// Only one of these files uses the sandbox, so they may run side by side.
const tests = ["--maxWorkers=3", "--runTestsByPath", ...unitTests, "test/hive/action.test.ts"];
process.exitCode =
  run("node", ["--version"]) || run("npm", ["run", "-s", "jest", "--", ...tests, ...process.argv.slice(2)]);
