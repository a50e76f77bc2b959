/** A lower-case `database.table`, without backticks, resolved through `USE`. On Spark a catalogue may come first. */
export type TableName = string;

/** One column of a PARTITION clause. `literal` is SQL, such as `'2026-03-01'`; a dynamic column has none. */
export type PartitionTerm = { column: string; operator: string; literal?: string };

export type InsertTarget = { line: number; overwrite: boolean } & (
  | { table: TableName; partition: PartitionTerm[]; ifNotExists: boolean }
  | { directory: string }
);

export type Form =
  | { form: "set"; key: string; value: string }
  | { form: "use" }
  | { form: "insert"; targets: InsertTarget[] }
  /** UPDATE, DELETE or MERGE. `scope` has the comparisons with constants that every changed row must meet. */
  | { form: "change"; table: TableName; verb: string; scope: PartitionTerm[] }
  /** A table format's own compaction. `options` are those of a procedure, and `condition` picks its rows. */
  | { form: "compact"; table: TableName; procedure: string; options: Record<string, string>; condition?: string }
  /** VACUUM, CACHE and their kin, which change no live file. They are never sent. */
  | { form: "housekeeping" }
  | {
      form: "create-table";
      table: TableName;
      temporary: boolean;
      ifNotExists: boolean;
      asSelect: boolean;
      external?: boolean;
      orReplace?: boolean;
      /** The word after USING. */
      provider?: string;
      /** Copied for its layout alone, so it is not among `reads`. */
      like?: TableName;
      location?: string;
    }
  | { form: "create-view"; table: TableName; temporary: boolean; ifNotExists: boolean; orReplace?: boolean }
  | { form: "create-database"; name: string }
  /** A table or a view. */
  | { form: "drop"; table: TableName; ifExists: boolean; view?: boolean }
  /** `partitions` is empty when the whole table is truncated. */
  | { form: "truncate" | "drop-partition"; table: TableName; partitions: PartitionTerm[][] }
  | { form: "add-partition"; table: TableName; partitions: PartitionTerm[][]; locations: string[] }
  | { form: "rename"; table: TableName; to: TableName }
  /** Columns, properties, file format, buckets or statistics. Never a location. */
  | { form: "alter-table"; table: TableName; partition?: PartitionTerm[] }
  | { form: "analyze"; table: TableName }
  /** `ADD JAR`, `ADD FILE`, and creating or dropping a temporary function or macro. */
  | { form: "resource" }
  /** A bare query. */
  | { form: "select" }
  /** `SHOW`, `DESCRIBE`, a `SET` that only reads, and an `EXPLAIN` that does not run its statement. */
  | { form: "inspect" }
  | { form: "msck"; table: TableName };

export type Statement = Form & {
  /** What Hive would be sent: variables expanded, no final semicolon, and no comments but hints. */
  text: string;
  /** The line of the job's file on which it starts, or which names its file. 0 if the config supplies it. */
  line: number;
  /** Set when it is written in another file: a `varsFile`, or that of a wrapper's `-f` or `-i`. */
  origin?: { path: string; line: number };
  /** Where the author wrote it, without its semicolon, in the decoded text of `origin` or else of the job. */
  span?: { start: number; end: number };
  /** The current database; for `USE`, the new one. */
  database: string;
  /** Tables and views whose rows it reads. Never a CTE. */
  reads: TableName[];
  /** Every table or view that it writes, creates, alters or drops. */
  writes: TableName[];
};

/** What the base's config permits beyond the built-in allow-lists. Entries may hold `*`. */
export type Allowances = {
  settings: string[];
  properties: string[];
  serdes: string[];
  /** Paths that `ADD JAR`, `ADD FILE` and `ADD ARCHIVE` may name. */
  resources: string[];
  /** Names of custom functions. */
  functions: string[];
  transform: boolean;
};

/** A table, or a query to put in brackets in its place. */
export type Readable = TableName | { query: string };

/** Where a statement's names point in a trial. Tables are given as `database.table`, and quoted by the rewriter. */
export type Redirection = {
  read: (table: TableName) => Readable;
  write: (table: TableName) => TableName;
  /** For `CREATE TABLE ... LIKE`; `read` when absent. */
  like?: (table: TableName) => TableName;
  directory?: (path: string) => string;
  /** Added to the TBLPROPERTIES of a created table or view, over the author's own. */
  properties?: Record<string, string>;
  /** Leaves EXTERNAL out, which Spark takes only with a LOCATION. */
  managed?: boolean;
};

export type Of<Form extends Statement["form"]> = Extract<Statement, { form: Form }>;

export const writesRows = (statement: Statement): boolean =>
  ["insert", "change"].includes(statement.form) || (statement.form === "create-table" && statement.asSelect);

/** `database.table`, and the catalogue before it if there is one. */
export function splitCatalogue(name: TableName): [catalogue: string | undefined, table: TableName] {
  const parts = name.split(".");
  return [parts.length > 2 ? parts[0] : undefined, parts.slice(-2).join(".")];
}
