import { parse as parseProperties } from "dot-properties";
import type { Problem } from "../../errors.js";
import type { Script, ScriptSource, SourceFile } from "../../model/script.js";
import type { Statement } from "../../model/statement.js";
import { checkSize, checkStatementCount } from "../../sql/limits.js";
import { type RenderedFile, renderFile } from "./rendered-file.js";
import { type ReadResult, StatementReader } from "./statement-reader.js";

const INIT_STATEMENT = /^[ \t]*(?:set|use|add|create)[ \t]+[^\s=:]/im;

export type KeyValue = [key: string, value: string];

/** What a job gives a session outside its SQL, such as a client's options, and the job's line that does so. */
type SessionOptions = { database?: string; variables: KeyValue[]; settings: KeyValue[]; line: number };

/** Collects the sessions and problems of one job as its JobSource reads it, and enforces the limits on a job's size. */
export class ScriptBuilder {
  readonly sessions: Statement[][] = [];
  readonly problems: Problem[] = [];
  readonly missing = new Set<string>();
  readonly included = new Set<string>();
  readonly replacedFiles = new Map<string, string>();
  launch: Pick<Script, "clients" | "launchSettings" | "paths"> = {};
  private rendered?: RenderedFile;
  private count = 0;
  private size = 0;
  private expandedSize = 0;

  constructor(readonly inputs: ScriptSource) {}

  /** The job's own file, rendered on first use. */
  get job(): RenderedFile {
    this.rendered ??= this.open(this.inputs.file);
    return this.rendered;
  }

  addMissing(variables: Iterable<string>): void {
    for (const name of variables) this.missing.add(name);
  }

  startSession(options?: SessionOptions): StatementReader {
    const { database, vars, allow, settings, varsFiles } = this.inputs;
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
    for (const [name, value] of options?.variables ?? []) reader.variables.set(`hivevar:${name}`, value);
    for (const [key, value] of Object.entries(settings)) this.add([reader.readImplied(`SET ${key}=${value}`, 0)]);
    for (const document of initFiles) this.readInitFile(reader, document);
    if (options) {
      for (const [key, value] of options.settings) this.add([reader.readImplied(`SET ${key}=${value}`, options.line)]);
      if (options.database) this.add([reader.readImplied(`USE ${options.database}`, options.line)]);
    }
    return reader;
  }

  /** An init file serves many jobs, so a `SET hivevar:` in it that lacks a value is reported only where it is used. */
  private readInitFile(reader: StatementReader, document: RenderedFile): void {
    for (const entry of reader.read(document.code, { ...document, namedOn: 0 })) {
      const { statement } = entry;
      if (statement?.form === "set" && statement.key.startsWith("hivevar:"))
        reader.variables.preferGiven(statement.key);
      else this.add([entry]);
    }
  }

  open(file: SourceFile): RenderedFile {
    const document = renderFile(file, this.inputs);
    this.size += document.code.text.length;
    checkSize(this.size, "The job, with the files that it names,");
    this.addMissing(document.missing);
    return document;
  }

  add(entries: Iterable<ReadResult | undefined>): void {
    for (const entry of entries) {
      if (!entry) continue;
      if (entry.statement?.line !== 0) checkStatementCount(++this.count);
      this.expandedSize += entry.text.length;
      checkSize(this.expandedSize, "The expanded job");
      this.addMissing(entry.missing);
      if (entry.problem) this.problems.push(entry.problem);
      if (entry.statement) this.sessions.at(-1)?.push(entry.statement);
    }
  }
}
