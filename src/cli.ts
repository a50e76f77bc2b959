#!/usr/bin/env node
import { parseArgs } from "node:util";
import { Argument, Command, CommanderError, InvalidArgumentError, Option, type OptionValues } from "commander";
import manifest from "../package.json" with { type: "json" };
import { check } from "./check/check.js";
import { examplesOf } from "./commands/examples.js";
import { ruleLinks } from "./commands/manual.js";
import { deliver, deliverAs, FORMATS } from "./commands/output.js";
import { abortOnSignals, failUntilDecided, printError, reportBug, taskLine, terminal } from "./commands/process.js";
import { connectionFrom } from "./config/connection.js";
import { CheckError } from "./errors.js";
import { EVERYTHING } from "./report/blocks.js";
import type { Result } from "./rules/result.js";
import { nothingChecked } from "./rules/verdict.js";

const cwd = process.cwd();
const connection = connectionFrom(process.env);
failUntilDecided(connection);

const program = new Command("writegate").description(manifest.description).version(manifest.version).exitOverride();
const configOption = new Option("--config <file>", "the config (default: the nearest writegate.yml)");
const textOrJsonOption = new Option("--format <format>", "what to print").choices(["text", "json"]).default("text");

const connectionOption = new Option(
  "--connection <name>",
  "which of the config's connections to use (default: the first)",
);
const manifestOption = new Option("--dbt-manifest <file>", "the manifest that dbt compile wrote, over the config's");
/** Commander stores `--connection` under the name that the commands use for the environment's values. */
const onServer = (flags: OptionValues) => ({ cwd, connection, server: flags.connection as string | undefined });

const varOption = new Option(
  "--var <name=value>",
  "give a variable a value, over the config's; may be repeated",
).argParser(addVariable);

function reportingCommand(name: string): Command {
  return program
    .command(name)
    .addOption(configOption)
    .addOption(new Option("--format <format>", "what to print").choices(FORMATS).default("text"))
    .option("--report <file>", "also write the JSON report to this file");
}

function addVariable(pair: string, vars: Record<string, string> = {}): Record<string, string> {
  const at = pair.indexOf("=");
  if (at < 1) throw new InvalidArgumentError("Write it as NAME=VALUE.");
  return { ...vars, [pair.slice(0, at)]: pair.slice(at + 1) };
}

function checkingCommand(name: string): Command {
  return reportingCommand(name)
    .argument("[file...]", "the jobs to check (default: those changed since the merge base)")
    .option("--base <ref>", "what to compare with (default: origin/HEAD, else main)")
    .addOption(varOption)
    .addOption(manifestOption)
    .option("--dbt-base-manifest <file>", "the one that it wrote for the base")
    .option("--all", "check every job")
    .addOption(new Option("--whole", "run on the whole input, however large").conflicts("sample"))
    .option("--sample", "run on a miniature, however small the input")
    .option("--profile <file>", "use no cluster, but this file from `writegate profile`")
    .option("--no-profile", "use the cluster, even if the config names a profile");
}

function runCheck(files: string[], flags: OptionValues): Promise<Result> {
  const { config, base, all, whole, sample, fix = true, var: vars = {}, dbtManifest, dbtBaseManifest, profile } = flags;
  const method = whole ? "whole" : sample ? "sample" : undefined;
  const run = {
    method,
    progress: terminal.progress,
    showTasks: taskLine(process.stderr),
    signal: abortOnSignals(),
  } as const;
  const options = {
    ...run,
    cwd,
    files,
    config,
    base,
    all,
    vars,
    fix,
    connection,
    dbtManifest,
    dbtBaseManifest,
    profile,
  };
  return check(options).catch((error) => reportBug(error, connection));
}

checkingCommand("check")
  .description("run jobs against scratch twins, and judge the files that they write")
  .option("--no-fix", "do not try fixes")
  .action(async (files: string[], flags) => {
    process.exitCode = deliver(await runCheck(files, flags), flags);
  });

const CHECK_FLAGS = [
  "base",
  "var",
  "dbtManifest",
  "dbtBaseManifest",
  "all",
  "whole",
  "sample",
  "profile",
  "format",
  "report",
];

checkingCommand("fix")
  .description("check jobs, and apply the proved patches to the work tree; applies all or none")
  .addOption(
    new Option("--from <file>", "take the patches from this JSON report, and run no job").conflicts(CHECK_FLAGS),
  )
  .action(async (files: string[], flags) => {
    const { readReport, runFix } = await import("./commands/fix.js");
    const where = { cwd, config: flags.config };
    if (flags.from !== undefined) {
      if (files.length > 0) throw new CheckError("config", "`--from` takes all the report's jobs. Name no file.");
      process.exitCode = runFix(readReport(flags.from), where, terminal.print);
      return;
    }
    const result = await runCheck(files, flags);
    const unsaved = deliver(result, flags, 0);
    // Markdown and JSON keep the standard output to themselves.
    const say = (text: string): void =>
      flags.format === "text" ? terminal.print(`\n${text}`) : printError(text, connection);
    if (result.reason === undefined) process.exitCode = runFix(result, where, say) || unsaved;
  });

reportingCommand("plan")
  .description("show what each job reads and writes, and what stops it from being checked, without connecting")
  .argument("[file...]", "the jobs to show (default: all)")
  .addOption(varOption)
  .addOption(manifestOption)
  .action(async (files: string[], { config, var: vars = {}, format, report, dbtManifest }) => {
    const { runPlan } = await import("./commands/plan.js");
    process.exitCode = runPlan({ cwd, files, config, vars, format, report, dbtManifest });
  });

reportingCommand("audit")
  .description("judge tables as they stand, and print a remedy; only reads")
  .argument("<table...>", "db.table, or a glob such as 'db.*' or 'db.legacy_*'")
  .addOption(connectionOption)
  .option("--recent <days>", "judge only the latest so many days")
  .option("--last-report <file>", "fail only on what is new or worse since this JSON report")
  .action(async (tables: string[], options) => {
    const { audit } = await import("./commands/audit.js");
    const { auditReport } = await import("./report/audit.js");
    const run = { progress: terminal.progress, signal: abortOnSignals() };
    const result = await audit({ ...options, ...run, ...onServer(options), tables });
    const view = { ...EVERYTHING, links: { rule: ruleLinks() } };
    process.exitCode = deliverAs(
      (format, color) => auditReport(result, format, { color, view }),
      result.exitCode,
      options,
    );
  });

program
  .command("profile")
  .description("record what decides the jobs' files, and no rows, for checks with no cluster; only reads")
  .requiredOption("--out <file>", "where to write it")
  .addOption(configOption)
  .option("--base <ref>", "record what the jobs of this branch or commit need too")
  .addOption(varOption)
  .addOption(manifestOption)
  .option("--dbt-base-manifest <file>", "the one that it wrote for the base")
  .option("--fresh-for <days>", "checks warn once it is older (default: 14)")
  .action(async ({ var: vars = {}, ...flags }) => {
    const { runProfile } = await import("./commands/profile.js");
    process.exitCode = await runProfile({ ...flags, cwd, connection, vars, signal: abortOnSignals() }, terminal);
  });

program
  .command("init")
  .description("find the jobs, and write a first config and workflow; overwrites nothing")
  .option("--config <file>", "where to write the config (default: writegate.yml)")
  .option("--action <owner/repo@ref>", "the repository and version of writegate that the workflow uses")
  .option("--profile", "check pull requests from a profile, and write a second workflow that takes it")
  .action(async ({ config, action, profile }) => {
    const { runInit } = await import("./commands/init.js");
    process.exitCode = runInit({ cwd, config, action, profile }, terminal);
  });

program
  .command("doctor")
  .description("test the connection and the account's rights, and say how to mend what fails")
  .addOption(configOption)
  .addOption(connectionOption)
  .addOption(textOrJsonOption)
  .action(async (options) => {
    const { runDoctor } = await import("./commands/doctor.js");
    process.exitCode = await runDoctor({ ...options, ...onServer(options), signal: abortOnSignals() }, terminal);
  });

program
  .command("sweep")
  .description("drop what earlier runs left in the scratch database")
  .addOption(configOption)
  .addOption(connectionOption)
  .option("--older-than <age>", "spare younger tables, which a run may be using; 0s takes all", "1d")
  .option("--dry-run", "only list them")
  .addOption(textOrJsonOption)
  .action(async (options) => {
    const { runSweep } = await import("./commands/sweep.js");
    process.exitCode = await runSweep({ ...options, ...onServer(options) }, terminal);
  });

program
  .command("sandbox")
  .description("start, stop or query the embedded Hive or Spark")
  .addArgument(new Argument("<action>").choices(["start", "stop", "status", "sql"]))
  .addOption(configOption)
  .addOption(
    new Option("--engine <engine>", "default: the one that hive.url names, else hive").choices([
      "hive",
      "spark",
      "profile",
    ]),
  )
  .addOption(new Option("-e, --execute <sql>", "for sql: the statements to run").conflicts("file"))
  .option("-f, --file <file>", "for sql: a file of statements")
  .action(async (action, { config, engine, execute, file }) => {
    const { runSandbox } = await import("./commands/sandbox.js");
    process.exitCode = await runSandbox({ action, engine, execute, file, cwd, config, url: connection.url }, terminal);
  });

for (const command of program.commands) command.addHelpText("after", examplesOf(command.name()));

/** Commander has already printed the usage error. This adds a JSON report for a `check` that asked for one. */
function reportWrongCall({ message }: CommanderError): void {
  const options = { format: { type: "string" }, report: { type: "string" } } as const;
  const { values, positionals } = parseArgs({ options, strict: false });
  const report = typeof values.report === "string" ? values.report : undefined;
  if (positionals[0] !== "check" || (values.format !== "json" && !report)) return;
  const reason = `${message.replace(/^error: /, "The call is wrong: ")}\nSee \`writegate check --help\`.`;
  deliver(nothingChecked({ code: "config", reason }), { format: values.format === "json" ? "json" : "text", report });
}

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CheckError) printError(error.message, connection);
  else if (!(error instanceof CommanderError)) reportBug(error, connection);
  else if (error.exitCode === 0) process.exitCode = 0;
  else reportWrongCall(error);
}
