// Makes a repository of the examples, breaks a job, and applies the fix that writegate offers. With `--profile`, the
// warehouse is profiled and then stopped, so that the checks have no cluster.
import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "writegate-demo-"));
const [repository, report] = [join(folder, "warehouse"), join(folder, "report.json")];
const job = join(repository, "jobs/daily_orders.hql");

// A sandbox of its own, and never the cluster that the environment may name.
const inherited = Object.entries(process.env).filter(([name]) => !/^(WRITEGATE_(HIVE|WEBHDFS)|GIT)_/.test(name));
const env = { ...Object.fromEntries(inherited), WRITEGATE_SANDBOX_DIR: join(folder, "sandbox") };
const options = { cwd: repository, env, stdio: "inherit" };

function git(args) {
  const settings = ["user.name=demo", "user.email=demo@example.com", "commit.gpgsign=false", "core.hooksPath=none"];
  execFileSync("git", ["--no-pager", ...settings.flatMap((setting) => ["-c", setting]), ...args], options);
}

function writegate(args, expected) {
  const { status } = spawnSync(process.execPath, [here("../dist/cli.js"), ...args], options);
  if (status !== expected)
    throw new Error(`\`writegate ${args[0]}\` ended with ${status}, where ${expected} was expected.`);
}

const withProfile = process.argv.includes("--profile");
const PROFILE = "writegate.profile.json";
// What a new filter keeps is not in the profile, so with one that change would be `not-checked`.
const change = withProfile
  ? { does: "rounds the amounts", edit: (sql) => sql.replace(" amount,", " round(amount),") }
  : { does: "filters out refunds", edit: (sql) => sql.replace(/(?=\r?\nDISTRIBUTE BY)/, " AND amount > 0") };

/** Leaves production as last night's run did, takes its profile, and commits that. */
function replaceClusterByProfile() {
  const settings = "SET hive.exec.dynamic.partition.mode=nonstrict;";
  writegate(["sandbox", "sql", "-e", settings + readFileSync(job, "utf8").replaceAll("${dt}", "2026-03-01")], 0);
  writegate(["profile", "--out", PROFILE], 0);
  appendFileSync(join(repository, "writegate.yml"), `\nprofile: ${PROFILE}\n`);
  git(["add", "."]);
  git(["commit", "--quiet", "--message", "Add a profile"]);
  writegate(["sandbox", "stop"], 0);
  writegate(["sandbox", "start", "--engine", "profile"], 0);
}

const say = (text) => console.log(`\n━━ ${text}\n`);

// Ctrl-C reaches the running command, whose failure then leads to the clean-up below.
process.on("SIGINT", () => {});
cpSync(here("."), repository, { recursive: true });
try {
  git(["init", "--quiet", "--initial-branch=main"]);
  git(["add", "."]);
  git(["commit", "--quiet", "--message", "Add the jobs"]);

  say("1. Start a real Hive, and fill the example warehouse.");
  writegate(["sandbox", "start"], 0);

  if (withProfile) {
    say("Take its profile, which holds no rows, and stop it. From here on there is no cluster.");
    replaceClusterByProfile();
  }

  say(`2. A change ${change.does}, and loses the DISTRIBUTE BY on the way.`);
  writeFileSync(job, change.edit(readFileSync(job, "utf8")).replace(/\r?\nDISTRIBUTE BY country/, ""));
  git(["diff"]);
  writegate(["check", "--report", report], 1);

  say("3. Apply the patch from the report, and check again.");
  writegate(["fix", "--from", report], 0);
  git(["diff"]);
  writegate(["check"], 0);
  say("The change failed, and its correction passed.");
} catch (error) {
  console.error(`The demo stopped: ${error.message}`);
  process.exitCode = 1;
} finally {
  for (const engine of withProfile ? ["hive", "profile"] : ["hive"])
    spawnSync(process.execPath, [here("../dist/cli.js"), "sandbox", "stop", "--engine", engine], options);
  rmSync(folder, { recursive: true, force: true });
}
