import type { InsertTarget } from "../../model/statement.js";
import type { Cursor } from "./cursor.js";
import { readPartition, readTable } from "./names.js";
import { takeRowFormat, takeStoredAs, takeUsing } from "./storage.js";

const BODY_STARTS = ["SELECT", "VALUES", "WITH", "FROM", "MAP", "REDUCE", "("];

/** Reads an INSERT clause up to its query. `line` is a dummy here, and `analyse` fills in the real one. */
export function readInsertTarget(cursor: Cursor): InsertTarget {
  cursor.notes.inserts.push(cursor.start);
  cursor.expect("INSERT");
  const overwrite = cursor.take("OVERWRITE");
  if (!overwrite && !cursor.take("INTO")) cursor.unexpected("INTO or OVERWRITE");
  if (cursor.at("LOCAL", "DIRECTORY")) {
    cursor.refuse("INSERT OVERWRITE LOCAL DIRECTORY is refused: it writes the server's own disk. Exclude the job.");
  }
  const target = overwrite && cursor.take("DIRECTORY") ? readDirectory(cursor) : readTableTarget(cursor);
  if (!BODY_STARTS.includes(cursor.key())) cursor.unexpected("a query");
  return { line: 1, overwrite, ...target };
}

function readDirectory(cursor: Cursor): { directory: string } {
  const start = cursor.start;
  const path = cursor.string();
  cursor.notes.directories.push({ start, end: cursor.end, path });
  takeRowFormat(cursor);
  takeStoredAs(cursor);
  takeUsing(cursor);
  return { directory: path };
}

function readTableTarget(cursor: Cursor): Omit<Extract<InsertTarget, { table: string }>, "line" | "overwrite"> {
  cursor.take("TABLE");
  const table = readTable(cursor, "write");
  const partition = readPartition(cursor) ?? [];
  const ifNotExists = cursor.take("IF", "NOT", "EXISTS");
  if (cursor.take("BY", "NAME")) cursor.sparkOnly("BY NAME");
  return { table, partition, ifNotExists };
}
