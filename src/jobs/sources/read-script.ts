import { parse as parseProperties } from "dot-properties";
import { CheckError, type Problem } from "../../errors.js";
import type { Script, ScriptSource, SourceFile } from "../../model/script.js";
import type { Statement } from "../../model/statement.js";
import { checkSize, checkStatementCount } from "../../sql/limits.js";
import { type Document, openDocument } from "./document.js";
import type { Call } from "./shell/client.js";
import { isShellScript } from "./shell/detect.js";
import { findNamedFile } from "./shell/named-file.js";
import { pathsThrough } from "./shell/optional-calls.js";
import { findCalls } from "./shell/walk.js";
import { type Entry, StatementReader } from "./statement-reader.js";
import { followsFromRunDate } from "./template/airflow.js";

const MAX_LISTED = 100;
const INIT_STATEMENT = /^[ \t]*(?:set|use|add|create)[ \t]+[^\s=:]/im;

/** The statements that a job would send. Whatever is wrong with the job is in `problems` and `missingVars`. */
export function readScript(source: ScriptSource): Script {
  const reader = new ScriptReader(source);
  try {
    reader.read();
  } catch (error) {
    if (!(error instanceof CheckError)) throw error;
    reader.problems.push(error.problem);
  }
  const { sessions, wrapper, missing } = reader;
  const missingVars = [...missing];
  const distinct = new Map(reader.problems.map((problem) => [problem.reason, problem]));
  const problems = [...distinct.values(), ...(missing.size > 0 ? [missingProblem(missingVars)] : [])];
  return { sessions, ...wrapper, missingVars, problems };
}

/** Asks `readFile` for every file that `readScript` would, at a fraction of the cost: no SQL is parsed. */
export function lookUpFiles(source: ScriptSource): void {
  try {
    new ScriptReader(source, false).read();
  } catch (error) {
    if (!(error instanceof CheckError)) throw error;
  }
}

export function missingProblem(names: string[]): Problem {
  const listed = names.slice(0, MAX_LISTED).join(", ");
  const more = names.length > MAX_LISTED ? ` and ${names.length - MAX_LISTED} more` : "";
  const subject = names.length === 1 ? `The variable ${listed} has` : `The variables ${listed}${more} have`;
  const dates = names.some(followsFromRunDate) ? " runDate sets Airflow's dates." : "";
  const files = names.some((name) => name.startsWith("cat_"))
    ? " For `$(cat FILE)`, use -f, or list FILE as the job."
    : "";
  const advice = `Add ${names.length === 1 ? "it" : "them"} to vars, or pass --var ${names[0]}=VALUE.`;
  return { code: "variable", reason: `${subject} no value. ${advice}${dates}${files}` };
}

class ScriptReader {
  readonly sessions: Statement[][] = [];
  readonly problems: Problem[] = [];
  readonly missing = new Set<string>();
  wrapper: Pick<Script, "clients" | "launchSettings" | "paths"> = {};
  private count = 0;
  private size = 0;
  private expandedSize = 0;

  constructor(
    private readonly source: ScriptSource,
    private readonly parsesSql = true,
  ) {}

  read(): void {
    const job = this.open(this.source.file);
    if (!isShellScript(job.path, job.code.text)) {
      this.add(this.startSession().read(job.code, job));
      return;
    }
    const { calls, missing, problems, unreadFiles } = findCalls(job, this.source.vars);
    for (const name of missing) this.missing.add(name);
    this.problems.push(...problems.slice(0, MAX_LISTED));
    // Looking them up is what makes them dependencies of the job.
    for (const path of [...unreadFiles].slice(0, MAX_LISTED)) findNamedFile({ path }, this.source, 0);
    if (!this.parsesSql) {
      for (const input of calls.flatMap((call) => call.inputs))
        if ("path" in input) findNamedFile(input, this.source, 0);
      return;
    }
    for (const call of calls) this.readCall(call, job);
    const { paths, problems: conflicts } = pathsThrough(calls, this.sessions);
    this.problems.push(...conflicts);
    const launchSettings = calls.flatMap((call) => call.launchSettings);
    this.wrapper = { clients: calls.map((call) => call.client), launchSettings, ...(paths && { paths }) };
  }

  private readCall(call: Call, job: Document): void {
    const reader = this.startSession(call);
    for (const input of call.inputs) {
      if ("sql" in input) this.add(reader.read(input.sql, job));
      else this.readNamedFile(reader, input, call.line);
    }
  }

  private readNamedFile(reader: StatementReader, named: { path: string; folder?: string }, namedOn: number): void {
    const found = findNamedFile(named, this.source, namedOn);
    if ("missing" in found) for (const name of found.missing) this.missing.add(name);
    else if ("problem" in found) this.problems.push(found.problem);
    else {
      const document = this.open(found.file);
      this.add(reader.read(document.code, { ...document, namedOn }));
    }
  }

  private startSession(call?: Call): StatementReader {
    const { database, vars, allow, settings, varsFiles } = this.source;
    const reader = new StatementReader(database, vars, allow);
    this.sessions.push([]);
    const documents = varsFiles.map((file) => this.open(file));
    const initFiles = documents.filter(({ code }) => INIT_STATEMENT.test(code.text));
    for (const { code } of documents.filter((document) => !initFiles.includes(document))) {
      for (const [name, value] of Object.entries(parseProperties(code.text))) {
        reader.variables.set(`hivevar:${name}`, String(value));
        reader.variables.preferGiven(`hivevar:${name}`);
      }
    }
    for (const [name, value] of call?.variables ?? []) reader.variables.set(`hivevar:${name}`, value);
    for (const [key, value] of Object.entries(settings)) this.add([reader.readImplied(`SET ${key}=${value}`, 0)]);
    for (const document of initFiles) this.readInitFile(reader, document);
    if (call) {
      for (const [key, value] of call.settings) this.add([reader.readImplied(`SET ${key}=${value}`, call.line)]);
      if (call.database) this.add([reader.readImplied(`USE ${call.database}`, call.line)]);
    }
    return reader;
  }

  /** Such a file serves many jobs, so a variable that it cannot work out matters only to a job that uses it. */
  private readInitFile(reader: StatementReader, document: Document): void {
    for (const entry of reader.read(document.code, { ...document, namedOn: 0 })) {
      const { statement } = entry;
      if (statement?.form === "set" && statement.key.startsWith("hivevar:"))
        reader.variables.preferGiven(statement.key);
      else this.add([entry]);
    }
  }

  private open(file: SourceFile): Document {
    const document = openDocument(file, this.source);
    this.size += document.code.text.length;
    checkSize(this.size, "The job, with the files that it names,");
    for (const name of document.missing) this.missing.add(name);
    return document;
  }

  private add(entries: Iterable<Entry | undefined>): void {
    for (const entry of entries) {
      if (!entry) continue;
      if (entry.statement?.line !== 0) checkStatementCount(++this.count);
      this.expandedSize += entry.text.length;
      checkSize(this.expandedSize, "The expanded job");
      for (const name of entry.missing) this.missing.add(name);
      if (entry.problem) this.problems.push(entry.problem);
      if (entry.statement) this.sessions.at(-1)?.push(entry.statement);
    }
  }
}
