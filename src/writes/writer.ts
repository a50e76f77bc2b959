import type { TableInfo } from "../cluster/describe.js";
import type { DataFile } from "../cluster/files.js";
import type { Session } from "../cluster/session.js";
import type { Statement, TableName } from "../script/statement.js";
import type { TargetWrite } from "./ledger.js";

/** Stand-ins, such as miniatures, by the name of the real table or twin. */
export type Substitutes = ReadonlyMap<TableName, TableName>;

export type Target = {
  /** The production name, or a directory's path. */
  name: string;
  twin: TableName;
  /** For a directory: where in scratch it goes. */
  directory?: string;
  replacesAll: boolean;
};

/** The files that a statement added to one partition of a twin. */
export type NewFiles = { values: string[]; spec: string; files: DataFile[] };

export type Execution = {
  /** Task counts by Tez vertex. */
  tasks: Record<string, number>;
  written: Map<Target, { twin: TableInfo; partitions: NewFiles[] }>;
};

/** A statement that writes rows, ready to be run in whichever way the method needs. */
export type WriteStep = {
  hive: Session;
  statement: Statement;
  targets: Target[];
  /** Whether a later statement may read what it writes. */
  isReadLater: boolean;
  /** Whether a later statement does read or change it. */
  isUsedLater: boolean;
  setByJob: string[];
  /** On Spark: the cores that the job's own launch settings give it. */
  cores?: number;
  /** For a view of its own. */
  newName(hint: string): TableName;
  sql(substitutes?: Substitutes): Promise<string>;
  run(sql: string): Promise<Execution>;
};

/** A method: it says what a statement would write in production. */
export interface Writer {
  write(step: WriteStep): Promise<Map<Target, TargetWrite>>;
  /** False if ANALYZE would undo statistics that the method has given this twin. */
  mayAnalyze(twin: TableName): boolean;
}
