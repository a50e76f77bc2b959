import { CheckError } from "../errors.js";

export type Cell = string | null;

export type QueryResult = {
  rows: Cell[][];
  /** The number of tasks in each Tez vertex that ran, by name. */
  tasks: Record<string, number>;
};

/** One session on a server that speaks HiveServer2's protocol. Every call ends: with a result, or with a CheckError. */
export interface SqlSession {
  run(sql: string): Promise<QueryResult>;
  /** Never fails. */
  close(): Promise<void>;
}

/** Hive answered, and the answer was no. */
export class StatementError extends CheckError {
  readonly phase: "compile" | "run";

  constructor(phase: "compile" | "run", hiveMessage: string) {
    super("engine", hiveMessage);
    this.phase = phase;
  }
}

/** The account may not do it. That says nothing against the SQL, so it never counts as a failure to compile. */
export class DeniedError extends StatementError {
  constructor(reason: string) {
    super("run", reason);
  }
}
