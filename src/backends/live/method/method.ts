import type { Allowances, Statement, TableName } from "../../../model/statement.js";
import type { TableInfo } from "../../../model/table.js";
import type { SampleSettings } from "../../../model/variant.js";
import type { NewFiles, TargetWrite } from "../../../model/writes.js";
import type { Cluster } from "../connection/cluster.js";
import type { Session } from "../dialect.js";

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

export type Execution = {
  /** Task counts by Tez vertex. */
  tasks: Record<string, number>;
  written: Map<Target, { twin: TableInfo; partitions: NewFiles[] }>;
};

/** A statement that writes rows, ready to be run in whichever way the method needs. */
export type WriteStep = {
  session: Session;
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

/** Says what a statement would write in production, by running it whole or on a sample. */
export interface Method {
  write(step: WriteStep): Promise<Map<Target, TargetWrite>>;
  /** False if ANALYZE would undo statistics that the method has given this twin. */
  mayAnalyze(twin: TableName): boolean;
}

/** How hard this attempt tries. A plain one uses neither the job's filters nor its keys. */
/** How a sample is drawn. A trial that finds its sample wanting starts again with another. */
export type Attempt = {
  /** How many times the usual number of rows it holds. */
  boost: number;
  /** Whether all rows are kept at one rate, in place of a sample that is stratified by partition key. */
  isPlain: boolean;
  /** On Spark: the writes, counted from 1, whose sample was too thin to project. */
  wholeWrites?: number[];
  /** The key has too many values to survey, so the first write with dynamic partitions is only counted. */
  onlyCounts?: boolean;
};

/** Ends a trial, so that it can start again on another sample. */
export class Resample extends Error {
  constructor(readonly attempt: Attempt) {
    super("The sample has to be drawn again.");
  }
}

export type MethodOptions = {
  cluster: Cluster;
  sample: SampleSettings;
  allow: Allowances;
  attempt: Attempt;
  progress: (message: string) => void;
  forced?: "whole" | "sample";
  /** False for a fix, which has to run on the sample that the head ran on. */
  mayResample: boolean;
  /** Whether a write that is past the budget is worth counting. */
  counts: boolean;
  /** A script that updates, deletes or merges is run whole, since a twin's rows must match its sources'. */
  changesRows: boolean;
};
