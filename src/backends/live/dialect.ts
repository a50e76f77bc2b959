// The seam between the code that every engine shares and what one engine does in its own way. A dialect is chosen once,
// on connecting. Sessions, dialects and table formats refer to each other, and so share this file.

import type { Cell, SqlSession } from "../../cluster/session.js";
import type { Problem } from "../../errors.js";
import type { Compaction, FileLimit, Maintenance } from "../../model/compaction.js";
import type { DataFile, FileSystem, Lister } from "../../model/files.js";
import type { Program } from "../../model/script.js";
import type { Overrides, Settings } from "../../model/settings.js";
import type { Allowances, Of, Statement, TableName } from "../../model/statement.js";
import type { TableInfo } from "../../model/table.js";

/** A session that knows its engine. */
export type Session = SqlSession & { readonly dialect: Dialect };

export type Dialect = SettingsDialect &
  CatalogueDialect &
  TableDialect & {
    name: string;
    /** Why a script that is meant for another engine cannot be run here. */
    whyForeign(program: Pick<Program, "clients" | "sessions">): Problem | undefined;
    /** The guard's second opinion: why the server's own account of a statement goes beyond `tables`, if it does. */
    whyUnsafe(session: SqlSession, statement: Statement, allowed: AllowedWrites): Promise<string | undefined>;
    /** Asks the authorizer, and creates nothing. */
    mayCreate?(session: SqlSession, table: TableName): Promise<boolean>;
    /** Set if the engine lists files itself, on every file system that it reaches. Otherwise WebHDFS and S3 do. */
    ownFileSystem?(open: () => Promise<SqlSession>): FileSystem;
    doctor: {
      engine(version: string, settings: Settings): string;
      settings(settings: Settings): DoctorVerdict;
      rights(account: AccountProbe): Promise<DoctorVerdict>;
    };
  };

type SettingsDialect = {
  readSettings(session: SqlSession): Promise<Settings>;
  /** How a key is written to set it, and to read it back. */
  spellSetting(key: string): { toSet: string; toRead: string };
  /** Whether the server knows this key even if it does not list it. */
  knowsUnlisted(key: string): boolean;
  /** The keys that name a YARN queue. */
  queueSettings: string[];
  /** Throws if the server is set up in a way under which a check would be wrong or unsafe. */
  requireUsable(server: Settings): void;
  /** Whether an application gets this key when it starts, so that no session can change it. */
  isFixedAtLaunch(key: string): boolean;
  /** The cores that such keys give a job, and which keys that number accounts for. */
  parallelismOf?(launch: Settings, server: Settings): { cores: number; standsFor: string[] } | undefined;
  /** Runs one of writegate's own queries, out of the reach of a job's settings. `work` must be safe to repeat. */
  runOwnQuery<Result>(session: Session, work: () => Promise<Result>): Promise<Result>;
  /** What makes DESCRIBE and EXPLAIN quick on a large table, as far as this server permits it. */
  quickMetadata(server: Settings): Overrides;
};

type CatalogueDialect = {
  /** From the rows of DESCRIBE FORMATTED. */
  readTable(session: SqlSession, name: TableName, rows: Cell[][]): Promise<TableInfo>;
  /** From the rows of DESCRIBE DATABASE. */
  readDatabaseLocations(rows: Cell[][]): string[];
  /** The column of SHOW TABLES that holds the name. */
  tableNameColumn: number;
  /** Directories in which a database keeps tables although DESCRIBE DATABASE does not name them. */
  unlistedLocations(database: string, listed: string[], server: Settings): string[];
  /** The catalogues that a session has beside its own. */
  otherCatalogues(server: Settings): string[];
  /** Whether the table is only listed here, and has to be read through one of those. */
  needsOwnCatalogue(table: TableInfo): boolean;
  /** The directories of the partitions that meet a condition. Absent if each would take a statement of its own. */
  partitionLocations?(session: SqlSession, table: TableInfo, condition?: string): Promise<string[]>;
};

type TableDialect = {
  /** Throws for a table of an unknown kind, since its directory could give a wrong count. */
  formatOf(table: TableInfo): Format;
  /** For the word after USING, if that names a table format. */
  formatNamed(provider?: string): Format | undefined;
  /** Properties that its formats give a twin, and that the guard therefore allows. */
  twinProperties: string[];
  /** Whether the table is only another name that a format has registered for the files of `owner`. */
  isAliasOf(table: TableInfo, owner: TableName): boolean;
  /** Whether a table is external exactly if it has a LOCATION, which no twin is given. */
  externalNeedsLocation: boolean;
  /** The properties that make a table a managed one, which owns its directory. */
  managedProperties: Record<string, string>;
  /** Whether a DROP deletes the files of an external table that does not say. Undefined if it never does. */
  purgesByDefault(server: Settings): boolean | undefined;
  /** The statements that drop a scratch table with its files. */
  dropWithFiles(table: TableInfo, server: Settings): string[];
  /** Whether an insert may replace files that were there before, as Hudi does when it fills small ones up. */
  insertMayRewriteFiles: boolean;
  /** Fills a twin with a query's rows, in about as few files as they need. */
  copyRows(session: Session, twin: TableInfo, query: string, settings: Settings): Promise<void>;
  /** The function that makes one comparable value of an array, a map or a struct. */
  flattensNested: string;
  /** For the audit's remedies: the SETs that a rewrite of partitions needs, and the statements of one pass. */
  rewrite: { settings: string[]; statements(pass: RewritePass): string[] };
};

/** `database` is the session's current one, and `tableAt` gives the scratch table in whose directory a path lies. */
export type AllowedWrites = {
  tables: TableName[];
  database: string;
  scratch: { database: string; tableAt(location: string): TableName | undefined };
};

export type DoctorVerdict = { status: "ok" | "warn" | "fail" | "skipped"; detail: string };

/** Ways to ask what the account may do, none of which writes. */
export type AccountProbe = {
  session: Session;
  user: string;
  settings: Settings;
  scratchDatabase: string;
  mayCreateIn(database: string): Promise<boolean>;
  mayWrite(location: string): Promise<boolean>;
};

/**
 * Some partitions written over themselves by `tasks` tasks. `keys`, `where` and `spread` are SQL. `version` is the time
 * of their last write, which keeps a copy from an earlier try from being taken for this one.
 */
export type RewritePass = {
  table: TableInfo;
  keys: string;
  where: string;
  spread: string;
  tasks: number;
  version: number;
};

export type TableAccess = { session: Session; files: Lister };
export type TwinRequest = TableAccess & { name: TableName; marks: Record<string, string>; allow: Allowances };

/** What differs between kinds of table. */
export type Format = {
  name: string;
  /** Whether only its own metadata tells its live files. */
  hasMetadata?: true;
  /** What a table of this kind needs beside writegate's marks. */
  twinProperties?: Record<string, string>;
  /** The statements that make an empty table of the same layout. */
  definition(of: TableInfo, order: TwinRequest): Promise<string[]>;
  /** Each path starts with the file's partition, as `key=value/`. Undefined if the table has no directory. */
  liveFiles(table: TableInfo, access: TableAccess): Promise<DataFile[] | undefined>;
  /** The statements that drop it with its files. */
  drop(table: TableInfo): string[];
  /** Whether a job's DROP TABLE leaves the files, if that does not just follow from the table being external. */
  dropKeepsFiles?(isExternal: boolean, hasPurge: boolean): boolean;
  /** Whether it shuffles a query's rows before it writes them, so that the query's tasks are not its writers. */
  shufflesRows?(properties: TableInfo["properties"], settings: Settings, isPartitioned: boolean): boolean;
  /** Whether `CREATE TABLE ... LIKE` makes a broken copy of it. */
  breaksUnderLike?: true;
  /** The live ones among the files of one partition's directory, if some may be obsolete. */
  liveAmong?(files: DataFile[]): DataFile[];
  /** A statement that compacts one partition into at most `wanted` files, if the format has one. */
  compactPartition?(
    table: TableInfo,
    partition: { values: string[]; files: DataFile[] },
    wanted: number,
  ): string | undefined;
  /** `model` has the properties of production's table, and `writer` is the job's statement. */
  maintenance(table: TableInfo, settings: Settings, method: Statement, model: TableInfo): Maintenance;
  /** What the job's own compaction would do after each run. Undefined if it joins no files. */
  compaction?(table: TableInfo, step: Of<"compact">): Compaction | undefined;
  fileLimit?(table: TableInfo, settings: Settings): FileLimit;
  /** Whether an overwrite with dynamic partition columns also clears partitions that get no rows. */
  overwritesAll?(table: TableInfo, settings: Settings): boolean;
  /** Statements that mend small files in all partitions. */
  remedy?(table: TableInfo, targetBytes: number): string[];
  /** Why its rows cannot be changed in this session, if they cannot. */
  whyUnchangeable?(table: TableInfo, settings: Settings): string | undefined;
};
