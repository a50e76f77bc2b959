import { CheckError, type Problem } from "../../errors.js";
import type { Definition, ScriptSource, SourceFile } from "../../model/script.js";
import type { Statement, TableName } from "../../model/statement.js";
import { rewrite } from "../../sql/rewrite.js";
import { significantTokens } from "../../sql/split.js";
import { attempt } from "../attempt.js";
import { missingProblem } from "../sources/read-script.js";
import { renderFile } from "../sources/rendered-file.js";
import { type ReadResult, StatementReader } from "../sources/statement-reader.js";
import { unresolvedNames } from "../sources/variables.js";

export type SchemaOptions = Pick<ScriptSource, "vars" | "replace" | "runDate" | "database" | "allow">;

/** Finds the table's name even in a refused statement, so that the refusal affects only jobs that use that table. */
const SUBJECT = /\b(create|alter)\s+(?:\w+\s+){0,3}?(?:table|view)\s+(?:if\s+not\s+exists\s+)?([^\s(]+)/i;

const ALTERS_LAYOUT = /\b(?:clustered|skewed|fileformat|partition (?:spec|field)|(?:distributed|ordered) by)\b/i;

/** A CREATE or ALTER statement of a schema file. */
export type DdlStatement = { table: TableName; creates: boolean; entry: ReadResult; path: string };

/**
 * The CREATE and ALTER statements of a schema file. `lacksOtherVars` is true if any other statement, such as a USE, has
 * a variable with no value. Throws CheckError if the file cannot be read at all.
 */
export function readDdl(file: SourceFile, options: SchemaOptions): { parts: DdlStatement[]; lacksOtherVars: boolean } {
  const refuse = ({ code, message }: CheckError): never => {
    throw new CheckError(code, `The schema file ${file.path} cannot be read. ${message}`);
  };
  return attempt(() => ddlOf(file, options), refuse);
}

function ddlOf(file: SourceFile, options: SchemaOptions): ReturnType<typeof readDdl> {
  const document = renderFile(file, options);
  if (document.missing.length > 0) throw new CheckError("variable", missingProblem(document.missing).reason);
  const parts: DdlStatement[] = [];
  let lacksOtherVars = false;
  let database = options.database.toLowerCase();
  for (const entry of new StatementReader(database, options.vars, options.allow).read(document.code, document)) {
    const { statement } = entry;
    database = statement?.database ?? database;
    // After a missing semicolon, the CREATE is in the middle of a refused statement.
    const [, verb, written] = SUBJECT.exec(entry.text) ?? [];
    if (!verb || !written || (statement && !isDefining(statement))) {
      lacksOtherVars ||= entry.missing.length > 0;
      continue;
    }
    const name = written.replaceAll("`", "").toLowerCase();
    const table = statement?.writes[0] ?? (name.includes(".") ? name : `${database}.${name}`);
    if (table.includes("${")) {
      const names = entry.missing.length > 0 ? [...new Set(entry.missing)] : unresolvedNames(table);
      throw new CheckError("variable", missingProblem(names).reason);
    }
    parts.push({ table, creates: verb.toLowerCase() === "create", entry, path: file.path });
  }
  return { parts, lacksOtherVars };
}

/** Combines one table's statements, in order, into its definition. A faulty statement sets its `problem`. */
export function define(parts: DdlStatement[]): Definition | undefined {
  let definition: Definition | undefined;
  for (const { table, creates, entry, path } of parts) {
    const earlier = definition;
    if (creates) definition = { path, statements: [] };
    if (!definition) continue;
    addTo(definition, entry, path);
    if (creates && earlier && earlier.path !== path) {
      const reason = `${table} is defined in both ${earlier.path} and ${path}. Keep one of them under schema.`;
      definition.problem = { code: "config", reason };
    }
  }
  return definition;
}

/** The ALTERs that change how a table's files are laid out, if no statement creates the table. They cannot be applied. */
export const layoutAltersOf = (parts: DdlStatement[]): string[] =>
  parts.some(({ creates }) => creates)
    ? []
    : parts.map(({ entry }) => significantTokens(entry.text).join(" ")).filter((text) => ALTERS_LAYOUT.test(text));

function isDefining(statement: Statement): boolean {
  if (statement.form === "create-table" || statement.form === "create-view") return !statement.temporary;
  return statement.form === "rename" || (statement.form === "alter-table" && !statement.partition);
}

function addTo(definition: Definition, entry: ReadResult, path: string): void {
  const problem = entry.problem ?? whyUnusable(entry);
  if (problem) {
    definition.problem ??= { code: problem.code, reason: `In ${path}: ${problem.reason}` };
    definition.refused ??= [];
    definition.refused.push(entry.text);
  } else if (entry.statement) definition.statements.push(entry.statement);
}

function whyUnusable({ statement, missing }: ReadResult): Problem | undefined {
  if (statement?.form === "rename") {
    return { code: "config", reason: `${statement.table} is renamed. Define it under its new name instead.` };
  }
  if (missing.length === 0) return undefined;
  // The rewriter drops LOCATION from a twin's DDL, so a variable that is used only there needs no value.
  const same = (table: TableName): TableName => table;
  const needed = !statement || rewrite(statement, { read: same, write: same }).includes("${");
  return needed ? missingProblem([...new Set(missing)]) : undefined;
}
