// What both engines need to count a statement's files without writing them.

import type { Cell } from "../../../cluster/session.js";
import type { PartitionFiles } from "../../../model/measurement.js";
import { allColumns, type Column, type TableInfo } from "../../../model/table.js";
import { isCode, tokenize } from "../../../sql/lexer.js";
import { analyse } from "../../../sql/parse.js";
import { NULL_PARTITION, specOf } from "../../../sql/partitions.js";
import { unquoteIdentifier, unquoteString } from "../../../sql/quote.js";
import { describeTable } from "../catalogue.js";
import type { WriteStep } from "./method.js";

/** Counting stops at this many files. The result is still a lower bound, and is enough to break any rule. */
export const MOST_COUNTED = 200_000;

/** An INSERT or CTAS with one target, split around the target. `before` + `after` is its query alone. */
export type SplitInsert = {
  /** The text before the INSERT, such as a WITH clause. Empty for a CTAS. */
  before: string;
  after: string;
  /** For a CTAS: the text before its query. */
  create?: string;
  /** For an insert into a table: the twin that it writes. */
  twin?: TableInfo;
  /** For an insert into a table: the columns that the query's columns fill, in order. Absent with BY NAME. */
  columns?: Column[];
  /** The static partition columns, with the values that the PARTITION clause gives them. */
  fixed: Record<string, string>;
};

const QUERY_START = /^(?:SELECT|VALUES|WITH|FROM|MAP|REDUCE)$/i;

/** Undefined for an UPDATE, DELETE or MERGE, and for an insert with several targets. */
export async function splitInsert(step: WriteStep, sql: string): Promise<SplitInsert | undefined> {
  const { session, statement, targets } = step;
  const { notes } = analyse(sql, statement.database);
  if (statement.form === "create-table")
    return { before: "", after: sql.slice(notes.queryAt), create: sql.slice(0, notes.queryAt), fixed: {} };
  const [into, second] = statement.form === "insert" ? statement.targets : [];
  const [insertAt = 0] = notes.inserts;
  if (!into || second) return undefined;

  const tokens = tokenize(sql).filter((token) => isCode(token) && token.start >= insertAt);
  const word = (index: number): string => tokens[index]?.text.toUpperCase() ?? "";
  let at = tokens.findIndex((_, index) => QUERY_START.test(word(index)) && word(index + 1) !== "SERDEPROPERTIES");
  while (word(at - 1) === "(") at--;
  const text = { before: sql.slice(0, insertAt), after: sql.slice(tokens[at]?.start) };
  if (!("table" in into)) return { ...text, fixed: {} };

  const twin = await describeTable(session, targets[0]?.twin ?? "");
  const given = into.partition.flatMap(({ column, literal }) => (literal ? [[column, literalValue(literal)]] : []));
  const fixed: Record<string, string> = Object.fromEntries(given);
  const open = twin ? allColumns(twin).filter(({ name }) => !(name in fixed)) : [];
  const listAt = tokens.findLastIndex(({ text }, index) => index < at && text === "(");
  const hasList = word(at - 1) === ")" && word(listAt - 1) !== "PARTITION";
  const listed = tokens.slice(listAt, at).flatMap((token) => {
    return open.find(({ name }) => name === unquoteIdentifier(token.text).toLowerCase()) ?? [];
  });
  // In Hive, the query's dynamic partition columns come after the columns of an explicit column list.
  const dynamic = open.filter(
    (column) => !listed.includes(column) && into.partition.some((term) => term.column === column.name),
  );
  const isByName = word(at - 1) === "NAME" && word(at - 2) === "BY";
  return { ...text, twin, fixed, columns: isByName ? undefined : hasList ? [...listed, ...dynamic] : open };
}

function literalValue(literal: string): string {
  const [quoted] = /(['"]).*\1$/s.exec(literal) ?? [];
  return quoted ? unquoteString(quoted) : literal;
}

/**
 * Reads the result of a counting query. Each row holds a partition's number of files, its bytes, and then its value for
 * each of `keys`. `scaleOf` gives the factor from the counted bytes to production's.
 */
export function partitionsCounted(
  rows: Cell[][],
  keys: string[],
  scaleOf: (values: string[]) => number,
): PartitionFiles[] {
  const columns = keys.map((name) => ({ name }));
  let left = MOST_COUNTED;
  return rows.flatMap(([files, bytes, ...cells]) => {
    const values = cells.map((cell) => cell || NULL_PARTITION);
    const count = left > 0 ? Math.min(MOST_COUNTED, Number(files)) : 0;
    left -= count;
    const size = Math.ceil((Number(bytes) * scaleOf(values)) / Number(files));
    return count > 0 ? { spec: specOf(columns, values), sizes: Array<number>(count).fill(size) } : [];
  });
}
