import { CheckError } from "../errors.js";
import type { Statement, TableName } from "../model/statement.js";
import { Cursor } from "./grammar/cursor.js";
import { readStatement } from "./grammar/forms.js";
import type { Notes, TableReference } from "./grammar/notes.js";
import { lineFinder } from "./lines.js";
import { splitStatements } from "./split.js";

/**
 * Parses one statement whose variables are already expanded. Unknown statements are refused, but no allow-list applies.
 * Send the result's `text` to the engine, since that text, with comments removed, is what was parsed.
 */
export function parseStatement(text: string, database: string): Statement {
  const [only, second] = splitStatements(text);
  if (!only) throw new CheckError("refused", "The statement is empty.");
  if (second) throw new CheckError("refused", "There is more than one statement here. Write each by itself.");
  const leftover = /\$\{[^}\s]{0,80}\}?/.exec(only.text);
  if (leftover) {
    throw new CheckError("refused", `${leftover[0]} is left for the server to expand. Give it a value under vars.`);
  }
  const lineAt = lineFinder(only.text);
  return analyse(only.text, database, (offset) => only.line - 1 + lineAt(offset)).statement;
}

/** Parses a statement that has no comments but may have placeholders. `notes` are for the rewriter and allow-lists. */
export function analyse(
  text: string,
  currentDatabase: string,
  lineAt: (offset: number) => number = () => 1,
): { statement: Statement; notes: Notes } {
  const cursor = new Cursor(text, currentDatabase.toLowerCase());
  const { form, database } = readStatement(cursor);
  const { notes } = cursor;
  if (form.form === "insert") {
    for (const [index, target] of form.targets.entries()) target.line = lineAt(notes.inserts[index] ?? 0);
  }
  const touched = form.form === "inspect" ? [] : notes.tables;
  const named = (role: TableReference["role"]): TableName[] => [
    ...new Set(touched.filter((reference) => reference.role === role).map((reference) => reference.table)),
  ];
  return {
    statement: { ...form, text, line: lineAt(0), database, reads: named("read"), writes: named("write") },
    notes,
  };
}
