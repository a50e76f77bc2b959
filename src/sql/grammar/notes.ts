import type { TableName } from "../../model/statement.js";
import type { Range } from "../traced.js";

export type TableReference = Range & {
  table: TableName;
  /** `layout` is for a table whose rows are not touched, such as the model of a LIKE. */
  role: "read" | "write" | "layout";
  /** Where an alias would go, if a table that is read has none. */
  aliasAt?: number;
  /** It is written as a string, as a procedure takes it. */
  isString?: boolean;
};

export type Property = Range & { key: string };

export type WriteStart = { verb: string; offset: number };

/** Something that an allow-list has to permit. */
export type Use = {
  kind: "call" | "function" | "resource" | "transform" | "class" | "format" | "property" | "serde-property";
  name: string;
  offset: number;
};

/** What the grammar notes on its way through a statement, for the rewriter and the allow-lists. */
export type Notes = {
  tables: TableReference[];
  aliases: Set<string>;
  /** The `db.t` of each `db.t.column`. */
  qualifiers: (Range & { table: TableName })[];
  /** The `t` of each `t.column` in a statement that changes rows of `t`, and gives it no alias. */
  targetQualifiers: Range[];
  external?: Range;
  /** Where the query of a CTAS starts. */
  queryAt?: number;
  /** The first thing in it that only Spark understands. */
  sparkSyntax?: string;
  /** TEMPORARY, OR REPLACE, the IF NOT EXISTS of a CREATE, and each LOCATION. */
  removable: Range[];
  directories: (Range & { path: string })[];
  /** The TBLPROPERTIES clause of a CREATE, or the empty place where it would go. */
  properties?: Range & { entries: Property[] };
  /** Where each INSERT starts. */
  inserts: number[];
  /** A write in the value of a SET. Unless the variable is used later, a semicolon is missing before it. */
  writeInValue?: WriteStart;
  uses: Use[];
};

export const emptyNotes = (): Notes => ({
  tables: [],
  aliases: new Set(),
  qualifiers: [],
  targetQualifiers: [],
  removable: [],
  directories: [],
  inserts: [],
  uses: [],
});
