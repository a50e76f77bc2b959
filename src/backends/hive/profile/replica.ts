// A second embedded Hive, whose empty tables look to the planner as production's do.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ClusterSettings } from "../../../cluster/access.js";
import { type SqlSession, StatementError } from "../../../cluster/session.js";
import { clusterSettings } from "../../../config/connection.js";
import { configSchema } from "../../../config/schema.js";
import { CheckError, ignoring } from "../../../errors.js";
import type { DataFile } from "../../../model/files.js";
import type { Settings } from "../../../model/settings.js";
import type { TableName } from "../../../model/statement.js";
import type { TableInfo } from "../../../model/table.js";
import type { TableProfile } from "../../../profile/format.js";
import { borrowSandbox } from "../../../sandbox/borrow.js";
import { dataFolder, lockFolder } from "../../../sandbox/folders.js";
import type { RunningSandbox } from "../../../sandbox/server.js";
import { inSandboxSession, SANDBOX_USER } from "../../../sandbox/setup.js";
import { checkAllowed } from "../../../sql/allow/check.js";
import { parseStatement } from "../../../sql/parse.js";
import { quoteIdentifier, quoteString, quoteTable } from "../../../sql/quote.js";
import type { Progress } from "../../../words.js";
import { type Cluster, type ClusterOptions, clusterOf } from "../../live/connection/cluster.js";
import { Production } from "../../live/connection/production.js";
import type { EngineSession } from "../../live/dialect.js";
import { bucketClause, columnList } from "../../live/formats/ddl.js";
import { hiveDialect } from "../dialect.js";

/** What the replica is made from: a profile or, while one is being taken, the cluster itself. */
export type Records = {
  /** The day that jobs take for today. */
  today: string;
  settings: Settings;
  table(name: TableName): Promise<{ definition: TableProfile["definition"]; partitions: string[][] } | undefined>;
  /** `partition` is an index into the table's `partitions`. A table with no key has one. */
  filesOf(name: TableName, partition: number): Promise<DataFile[]>;
};

type ReplicaOptions = ClusterOptions & { progress: Progress; jobTimeoutSeconds?: number };

const ROOT = "/recorded";
const LOCATION = /\/recorded\/(\w+\.\w+)(?:\/(\d+))?$/;
/** These serdes decide how the planner reads a file. Any other may need a jar or a property that a profile lacks. */
const COLUMNAR = /\.(?:OrcSerde|ParquetHiveSerDe)$/;

export class Replica {
  readonly cluster: Cluster;
  readonly allow: ReplicaOptions["allow"];
  private readonly folder = join(dataFolder("profile"), "made-up");
  private files = 0;

  private constructor(
    private readonly sandbox: RunningSandbox,
    private readonly records: Records,
    options: ReplicaOptions,
    readonly close: () => Promise<void>,
  ) {
    this.allow = options.allow;
    const given = { url: sandbox.url, webhdfs: sandbox.webhdfs, user: SANDBOX_USER };
    const usual = clusterSettings(configSchema.parse({}).hive, given, () => []) as ClusterSettings;
    const settings = { ...usual, jobTimeoutSeconds: options.jobTimeoutSeconds ?? usual.jobTimeoutSeconds };
    const prepareSession = (session: SqlSession): Promise<void> => this.applySettings(session);
    const cluster = clusterOf(settings, async () => ({ ...hiveDialect, prepareSession }), options);
    this.cluster = { ...cluster, production: new RecordedProduction(cluster, this, records) };
  }

  /** One check at a time has the replica, since another's profile may give a table's name another meaning. */
  static async open(records: Records, options: ReplicaOptions): Promise<Replica> {
    const unlock = await lockFolder(join(dataFolder("profile"), "in-use"));
    const sandbox = await borrowSandbox("profile", [], options.progress).catch(async (error: unknown) => {
      await unlock();
      throw error;
    });
    const replica: Replica = new Replica(sandbox, records, options, async () => {
      rmSync(replica.folder, { recursive: true, force: true });
      await replica.cluster.server.fileSystem.close();
      await sandbox.release().finally(unlock);
    });
    await replica.empty().catch(async (error: unknown) => {
      await replica.close();
      throw error;
    });
    return replica;
  }

  /** Runs statements with no guard. That is safe, since the replica holds nothing of production. */
  run(...statements: string[]): Promise<void> {
    return inSandboxSession(this.sandbox, async (session) => {
      for (const statement of statements) await session.run(statement);
    });
  }

  /** A new folder on the local disk, which lasts until the replica is closed. */
  newFolder(): string {
    const folder = join(this.folder, String(++this.files));
    mkdirSync(folder, { recursive: true });
    return folder;
  }

  /** Calls a method of the sandbox's `RecordedTables`. */
  async send(method: "addPartitions" | "setStatistics", name: TableName, partitions: unknown[]): Promise<void> {
    const [database, table] = name.split(".");
    const file = join(this.newFolder(), "request.json");
    writeFileSync(file, JSON.stringify({ database, table, partitions }));
    const call = `SELECT reflect('RecordedTables', 'call', '${method}', ${quoteString(file)})`;
    const [[fault] = []] = (await inSandboxSession(this.sandbox, (session) => session.run(call))).rows;
    if (fault === "") return;
    const advice = "Run `writegate sandbox stop --engine profile`, and try again.";
    throw new CheckError("engine", `The embedded Hive did not take what is recorded of ${name} (${fault}). ${advice}`);
  }

  private empty(): Promise<void> {
    return inSandboxSession(this.sandbox, async (session) => {
      const names = async (sql: string): Promise<string[]> =>
        (await session.run(sql)).rows.map(([name]) => quoteIdentifier(name ?? ""));
      for (const name of await names("SHOW DATABASES"))
        if (name !== "`default`") await session.run(`DROP DATABASE ${name} CASCADE`);
      for (const name of await names("SHOW VIEWS")) await session.run(`DROP VIEW ${name}`);
      for (const name of await names("SHOW TABLES")) await session.run(`DROP TABLE ${name}`);
    });
  }

  private differing?: [key: string, value: string][];

  /** Gives a session production's settings. The embedded Hive may not know some keys of another version. */
  private async applySettings(session: SqlSession): Promise<void> {
    if (!this.differing) {
      const own = await hiveDialect.readSettings(session);
      const wanted = { ...this.records.settings, "hive.test.currenttimestamp": `${this.records.today} 12:00:00` };
      this.differing = Object.entries(wanted).filter(([key, value]) => own[key] !== value);
    }
    for (const [key, value] of this.differing) await ignoring(StatementError, session.run(`SET ${key}=${value}`));
  }
}

/** Creates each table when it is first asked for, and answers listings from the records. */
class RecordedProduction extends Production {
  private readonly created = new Map<TableName, TableProfile["definition"] | undefined>();

  constructor(
    { server, scratch }: Cluster,
    private readonly replica: Replica,
    private readonly records: Records,
  ) {
    super(server, scratch);
  }

  override async describe(session: EngineSession, name: TableName): Promise<TableInfo | undefined> {
    if (this.scratch.isOwnName(name)) return super.describe(session, name);
    const definition = await this.create(name);
    const table = definition && (await super.describe(session, name));
    return table && { ...table, ...definition };
  }

  override async list(location: string): Promise<DataFile[] | undefined> {
    if (this.scratch.tableAt(location)) return super.list(location);
    const [, name, partition] = LOCATION.exec(location) ?? [];
    const isWhole = !!name && this.created.get(name)?.partitionColumns.length === 0;
    return name && (partition || isWhole) ? this.records.filesOf(name, Number(partition ?? 0)) : [];
  }

  private async create(name: TableName): Promise<TableProfile["definition"] | undefined> {
    if (this.created.has(name)) return this.created.get(name);
    const { definition, partitions = [] } = (await this.records.table(name)) ?? {};
    this.created.set(name, definition);
    if (!definition) return undefined;
    const { viewQuery, partitionColumns } = definition;
    const [database = ""] = name.split(".");
    const view = viewQuery && parseStatement(`CREATE VIEW ${quoteTable(name)} AS ${viewQuery}`, database);
    if (view) checkAllowed(view, this.replica.allow);
    try {
      for (const read of view ? view.reads : []) await this.create(read);
      const create = view ? view.text : createTable(name, definition);
      await this.replica.run(`CREATE DATABASE IF NOT EXISTS ${quoteIdentifier(database)}`, create);
      if (!view && partitionColumns.length > 0) await this.replica.send("addPartitions", name, partitions);
    } catch (error) {
      this.created.delete(name);
      if (!(error instanceof StatementError)) throw error;
      throw new CheckError(
        "engine",
        `The embedded Hive cannot hold ${name}: ${error.message} Check it on the cluster.`,
      );
    }
    return definition;
  }
}

function createTable(name: TableName, definition: TableProfile["definition"]): string {
  const { columns, partitionColumns, buckets, serde, inputFormat, outputFormat, properties } = definition;
  return [
    `CREATE EXTERNAL TABLE ${quoteTable(name)} (${columnList(columns)})`,
    partitionColumns.length > 0 && `PARTITIONED BY (${columnList(partitionColumns)})`,
    buckets && bucketClause(buckets),
    COLUMNAR.test(serde) && `ROW FORMAT SERDE ${quoteString(serde)}`,
    `STORED AS INPUTFORMAT ${quoteString(inputFormat)} OUTPUTFORMAT ${quoteString(outputFormat)}`,
    `LOCATION '${ROOT}/${name}'`,
    `TBLPROPERTIES ('bucketing_version'=${quoteString(properties.bucketing_version ?? "1")})`,
  ]
    .filter(Boolean)
    .join("\n");
}
