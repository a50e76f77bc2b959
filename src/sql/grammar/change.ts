import type { Form, PartitionTerm, TableName } from "../../model/statement.js";
import { isCode, type Token, tokenize } from "../lexer.js";
import { unquoteIdentifier } from "../quote.js";
import type { Cursor } from "./cursor.js";
import { COMPARISONS, readTable } from "./names.js";
import { scanChange } from "./query.js";

const nameIn = (token: Token | undefined): string => unquoteIdentifier(token?.text ?? "").toLowerCase();
const keyOf = (token: Token | undefined): string => token?.text.toUpperCase() ?? "";

export function readChange(cursor: Cursor): Form {
  const verb = cursor.key(-1);
  if (verb !== "UPDATE") cursor.expect(verb === "MERGE" ? "INTO" : "FROM");
  const table = readTable(cursor, "write");
  const hasAlias = cursor.take("AS") || (cursor.atName() && !["SET", "WHERE", "USING"].includes(cursor.key()));
  const alias = hasAlias ? cursor.name() : undefined;
  if (verb !== "DELETE") cursor.expect(verb === "MERGE" ? "USING" : "SET");
  const restAt = cursor.start;
  scanChange(cursor, verb === "MERGE");

  const tokens = tokenize(cursor.text).filter((token) => isCode(token) && token.start >= restAt);
  const bare = table.replace(/^.*\./, "");
  if (!alias && !isOtherwiseNamed(bare, cursor)) {
    const isQualifier = (token: Token, index: number): boolean =>
      nameIn(token) === bare && tokens[index + 1]?.text === "." && tokens[index - 1]?.text !== ".";
    const tableStarts = new Set(cursor.notes.tables.map(({ start }) => start));
    cursor.notes.targetQualifiers = tokens.filter(
      (token, index) => isQualifier(token, index) && !tableStarts.has(token.start),
    );
  }
  return { form: "change", table, verb, scope: scopeOf(tokens, verb, alias ?? bare) };
}

function isOtherwiseNamed(name: TableName, { notes }: Cursor): boolean {
  return notes.aliases.has(name) || notes.tables.some(({ table, aliasAt }) => aliasAt && table.endsWith(`.${name}`));
}

/** The comparisons of a column with a constant in the WHERE or ON clause. Empty unless only AND joins its terms. */
function scopeOf(tokens: Token[], verb: string, target: string): PartitionTerm[] {
  let depth = 0;
  const outer = tokens.filter(({ text }) => (text === "(" ? depth++ : text === ")" ? --depth : depth) === 0);
  const keys = outer.map(keyOf);
  const start = keys.indexOf(verb === "MERGE" ? "ON" : "WHERE") + 1;
  const end = verb === "MERGE" ? keys.indexOf("WHEN", start) : keys.length;
  const isPlain = !keys.slice(start, end).some((key) => ["OR", "CASE", "BETWEEN"].includes(key));
  if (start === 0 || !isPlain || keys.join(" ").includes("BY SOURCE")) return [];
  const parts: Token[][] = [[]];
  for (const token of outer.slice(start, end)) {
    if (keyOf(token) === "AND") parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts.flatMap((part) => {
    const isQualified = nameIn(part[0]) === target && part[1]?.text === ".";
    const [column, operator, literal, ...more] = part.slice(isQualified ? 2 : 0);
    const isTerm = COMPARISONS.includes(keyOf(operator)) && ["string", "number"].includes(literal?.kind ?? "");
    if (!isTerm || more.length > 0) return [];
    return { column: nameIn(column), operator: keyOf(operator).replace("==", "="), literal: literal?.text };
  });
}
