import type { Problem } from "../errors.js";
import type { Allowances, Statement, TableName } from "./statement.js";

/** A file of one revision, undecoded. */
export type SourceFile = { path: string; bytes: Uint8Array };

/** All that decides which statements a job sends. */
export type ScriptSource = {
  file: SourceFile;
  /** What the scheduler sets before the job. */
  settings: Record<string, string>;
  vars: Record<string, string>;
  /** Init or properties files that the job is started with. */
  varsFiles: SourceFile[];
  /** Plain text replacements, for home-made placeholders. */
  replace: Record<string, string>;
  /** The ISO date or time from which Airflow's names are worked out. */
  runDate?: string;
  /** The database in which the session starts. */
  database: string;
  allow: Allowances;
  /** Finds the file of a wrapper's `-f` or `-i`, in the same revision. */
  readFile: (path: string) => SourceFile | undefined;
};

export type Client = "hive" | "beeline" | "spark-sql";

export type Script = {
  /** One list for each Hive session: a SQL file has one, a wrapper one for each call. Each starts with its settings. */
  sessions: Statement[][];
  /** For a wrapper, the program that each session is given to. */
  clients?: Client[];
  /** What a wrapper gives a client at its launch, such as `--num-executors`, and no session can be told by SET. */
  launchSettings?: [key: string, value: string][];
  /** The ways through a wrapper that each need a trial, as indexes of `sessions`. Absent if one run of all will do. */
  paths?: number[][];
  /** Every unresolved placeholder, as `--var` would take it. */
  missingVars: string[];
  /** The script may run only if there is none. */
  problems: Problem[];
};

/** The `CREATE TABLE` or `CREATE VIEW` of a schema file, and the `ALTER TABLE` statements after it. */
export type Definition = {
  path: string;
  statements: Statement[];
  problem?: Problem;
  /** The text of the statements that `problem` keeps out of `statements`. */
  refused?: string[];
};

export type Schema = Pick<ReadonlyMap<TableName, Definition>, "get" | "has">;

/** A script that is ready to run: it has no problem, and every variable has its value. */
export type Program = { path: string; sessions: Statement[][] } & Pick<Script, "clients" | "launchSettings" | "paths">;

export const statementsOf = (programs: Pick<Program, "sessions">[]): Statement[] =>
  programs.flatMap(({ sessions }) => sessions.flat());
