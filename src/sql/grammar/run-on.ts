// A missing semicolon can hide a write inside a statement that is left out, or whose end is not parsed.
import { type Cursor, Refusal } from "./cursor.js";
import type { WriteStart } from "./notes.js";

const CREATE_OPTIONS = new Set(
  "OR REPLACE GLOBAL TEMPORARY TEMP EXTERNAL TRANSACTIONAL MANAGED MATERIALIZED".split(" "),
);
/** After one of these, Spark takes the `delete` of `delete FROM t` for a column. */
const BEFORE_COLUMN = new Set("SELECT DISTINCT AS , . = + - /".split(" "));
/** Statements whose arguments hold no expression, so that no word in them is a column. */
const COMMANDS = new Set("SET RESET ADD SHOW DESCRIBE DESC VACUUM UNCACHE CLEAR REFRESH".split(" "));

/** Every statement that writes and that starts after the cursor's own token. */
export function laterWrites(cursor: Cursor): WriteStart[] {
  const found: WriteStart[] = [];
  for (let ahead = 1, token = cursor.peek(1); token; token = cursor.peek(++ahead)) {
    if (startsWrite(cursor, ahead)) found.push({ offset: token.start, verb: cursor.key(ahead) });
  }
  return found;
}

export function runOn({ verb, offset }: WriteStart): Refusal {
  return new Refusal(`A statement runs on into ${verb}. End it with a semicolon.`, offset);
}

function startsWrite(cursor: Cursor, at: number): boolean {
  const next = cursor.key(at + 1);
  switch (cursor.key(at)) {
    case "INSERT":
      return next === "INTO" || next === "OVERWRITE";
    case "MERGE":
      return next === "INTO";
    case "DELETE":
      return next === "FROM" && (COMMANDS.has(cursor.key()) || !BEFORE_COLUMN.has(cursor.key(at - 1)));
    case "UPDATE":
      return cursor.key(at - 1) !== "THEN" && next !== "STATISTICS" && setsColumn(cursor, at + 1);
    case "LOAD":
      return next === "DATA" && ["LOCAL", "INPATH"].includes(cursor.key(at + 2));
    case "CREATE":
      return cursor.key(at - 1) !== "SHOW" && namesTableOrView(cursor, at + 1);
    case "DROP":
    case "ALTER":
    case "TRUNCATE":
    case "REPLACE":
    case "IMPORT":
    case "EXPORT":
      return next === "TABLE" && cursor.key(at - 1) !== "OR";
    case "OPTIMIZE":
    case "CALL":
      return COMMANDS.has(cursor.key()) && cursor.atName(at + 1) && startsLine(cursor, at);
    default:
      return false;
  }
}

/** `name [[AS] alias] SET`, where the name has up to three parts. */
function setsColumn(cursor: Cursor, start: number): boolean {
  let at = start;
  while (at < start + 4 && cursor.key(at + 1) === ".") at += 2;
  if (cursor.key(at + 1) === "AS") at++;
  return (
    cursor.atName(start) && (cursor.key(at + 1) === "SET" || (cursor.atName(at + 1) && cursor.key(at + 2) === "SET"))
  );
}

function namesTableOrView(cursor: Cursor, start: number): boolean {
  let at = start;
  while (CREATE_OPTIONS.has(cursor.key(at))) at++;
  return cursor.key(at) === "TABLE" || cursor.key(at) === "VIEW";
}

function startsLine(cursor: Cursor, at: number): boolean {
  return cursor.text.slice(cursor.peek(at - 1)?.end, cursor.peek(at)?.start).includes("\n");
}

const LEADS_TO_WRITE = /^(?:WITH|FROM|EXPLAIN)\b/i;
/** Tells a statement from a label such as `daily insert into orders`. */
const STATEMENT_BODY = /\b(?:SELECT|VALUES|FROM|SET|USING|INPATH)\b/i;

/**
 * A SET's value may be a write, for a later `${name}` to run. After any other value, a write is a run-on.
 * Where only that later use can tell the two apart, the write is noted.
 */
export function checkSetValue(cursor: Cursor, value: string, [first, second]: WriteStart[]): void {
  if (!first) return;
  const { text } = cursor;
  const isOnFirstLine = !text.slice(0, first.offset).includes("\n");
  const isWholeValue = first.offset === text.length - value.length;
  if (isOnFirstLine && !second && (isWholeValue || !STATEMENT_BODY.test(text.slice(first.offset)))) return;
  if (!isWholeValue && !LEADS_TO_WRITE.test(value)) throw runOn({ ...first, offset: 0 });
  cursor.notes.writeInValue = { ...first, offset: 0 };
}
