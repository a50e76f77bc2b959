import type { TableInfo } from "../cluster/describe.js";
import type { DataFile, Lister } from "../cluster/files.js";
import type { Session } from "../cluster/session.js";
import type { Settings } from "../cluster/settings.js";
import type { Allowances, Of, Statement, TableName } from "../script/statement.js";

export type Reach = { hive: Session; files: Lister };
export type TwinOrder = Reach & { name: TableName; marks: Record<string, string>; allow: Allowances };

/** What tidies the files that runs leave in a partition. It sets to work after so many `runs`, or so many `files`. */
export type Tidying = {
  /** Words to follow "tidied by". */
  by: string;
  runs?: number;
  files?: number;
  /** The size that it aims at. Without one, it leaves a file for each writer. */
  fileBytes?: number;
  /** What a file takes up without any rows. */
  fixedBytes?: number;
};

/** `lacking` is a sentence that names the compaction that would help. */
export type Upkeep = Tidying | { lacking: string };

/** A writer starts another file when one has so many rows or bytes. */
export type FileLimit = { rows?: number; bytes?: number; fixedBytes?: number };

/** What differs between kinds of table. */
export type Format = {
  name: string;
  /** Whether only its own metadata tells its live files. */
  hasMetadata?: true;
  /** What a table of this kind needs beside writegate's marks. */
  twinProperties?: Record<string, string>;
  /** The statements that make an empty table of the same layout. */
  definition(of: TableInfo, order: TwinOrder): Promise<string[]>;
  /** Each path starts with the file's partition, as `key=value/`. Undefined if the table has no directory. */
  liveFiles(table: TableInfo, reach: Reach): Promise<DataFile[] | undefined>;
  /** The statements that drop it with its files. */
  drop(table: TableInfo): string[];
  /** Whether a job's DROP TABLE leaves the files, if that does not just follow from the table being external. */
  dropKeepsFiles?(isExternal: boolean, hasPurge: boolean): boolean;
  /** Whether it shuffles a query's rows before it writes them, so that the query's tasks are not its writers. */
  shufflesRows?(properties: TableInfo["properties"], settings: Settings, isPartitioned: boolean): boolean;
  /** `model` has the properties of production's table, and `writer` is the job's statement. */
  upkeep(table: TableInfo, settings: Settings, writer: Statement, model: TableInfo): Upkeep;
  /** What the job's own compaction would do after each run. Undefined if it joins no files. */
  compaction?(table: TableInfo, step: Of<"compact">): Tidying | undefined;
  fileLimit?(table: TableInfo, settings: Settings): FileLimit;
  /** Whether an overwrite with dynamic partition columns also clears partitions that get no rows. */
  overwritesAll?(table: TableInfo, settings: Settings): boolean;
  /** Statements that mend small files in all partitions. */
  remedy?(table: TableInfo, targetBytes: number): string[];
  /** Why its rows cannot be changed in this session, if they cannot. */
  whyUnchangeable?(table: TableInfo, settings: Settings): string | undefined;
};
