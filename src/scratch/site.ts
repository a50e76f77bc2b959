import { setMaxListeners } from "node:events";
import type { ClusterSettings } from "../cluster/access.js";
import { describeTable } from "../cluster/catalogue.js";
import type { TableInfo } from "../cluster/describe.js";
import type { HiveServer } from "../cluster/endpoint.js";
import { OneRefusal } from "../cluster/failures.js";
import { type DataFile, type FileSystem, filesIn, type Lister } from "../cluster/files.js";
import { openSession } from "../cluster/open-session.js";
import { SERIALIZED_ROWS, serializedRows } from "../cluster/replies.js";
import type { Dialect, Session } from "../cluster/session.js";
import { isOn, readSettings, type Settings, set } from "../cluster/settings.js";
import { SparkFiles } from "../cluster/spark-files.js";
import { HiveStorage, listBeside } from "../cluster/storage.js";
import { trustedBy } from "../cluster/trust.js";
import { parseHiveUrl } from "../cluster/url.js";
import { delayed, unlessAborted } from "../cluster/waiting.js";
import { CheckError } from "../errors.js";
import { quoteIdentifier } from "../script/quote.js";
import type { Allowances, TableName } from "../script/statement.js";
import { ensureScratchDatabase } from "./database.js";
import { Guard } from "./guard.js";
import { Scratch } from "./scratch.js";

/** GitHub kills a step 10 s after cancelling it, and the report is still to be written. */
const CLEAN_UP_SECONDS = 7.5;
const SHARED_SESSION = "spark.sql.hive.thriftServer.singleSession";

/** The cluster, as one run uses it. `signal` must abort with a CheckError. */
export class Site {
  readonly scratch: Scratch;
  /** Only this stops a clean-up: it aborts a little after the run is cancelled. */
  readonly lastCall: AbortSignal;
  /** For clearing away. All else uses `files`. */
  fileSystem: FileSystem;
  /** Known once a session has been opened. */
  dialect?: Dialect;
  readonly files: Lister = { list: (location) => unlessAborted(this.fileSystem.list(location), this.signal) };
  private readonly server: HiveServer;
  private readonly production = new Map<TableName, TableInfo | undefined>();
  private readonly catalogues = new Set<string>();
  private readonly signIn = new OneRefusal();
  private firstSettings?: Settings;

  constructor(
    readonly settings: ClusterSettings,
    private readonly allow: Allowances,
    private signal?: AbortSignal,
  ) {
    const url = parseHiveUrl(settings.url);
    const { callTimeoutSeconds, statementTimeoutSeconds, webhdfs: urls, token, withoutTicket } = settings;
    const account = { user: settings.user ?? url.user, password: settings.password ?? url.password, withoutTicket };
    const hasSecureWebHdfs = urls.some((address) => /^https:/i.test(address));
    this.server = { ...url, ...account, callTimeoutSeconds, statementTimeoutSeconds, hasSecureWebHdfs };
    this.lastCall = delayed(signal, CLEAN_UP_SECONDS, new CheckError("timeout", "The cancelled run ran out of time."));
    setMaxListeners(0, this.lastCall);
    this.fileSystem = new HiveStorage({
      urls,
      ...account,
      token,
      passwordNeedsTls: url.options.ssl === "true",
      callTimeoutSeconds,
      trusted: () => trustedBy(url.options),
    });
    this.scratch = new Scratch(settings.scratchDatabase);
  }

  /** Whatever `work` does on the cluster is cancelled when a job's time is up. */
  async inTime<Result>(work: () => Promise<Result>): Promise<Result> {
    const [outer, limit, seconds] = [this.signal, new AbortController(), this.settings.jobTimeoutSeconds];
    const reason = `The job's check was stopped after ${seconds} s. Check the queue, or raise hive.jobTimeout.`;
    const timer = setTimeout(() => limit.abort(new CheckError("timeout", reason)), seconds * 1000);
    this.signal = AbortSignal.any([limit.signal, ...(outer ? [outer] : [])]);
    // Each directory that is being listed listens to it.
    setMaxListeners(0, this.signal);
    try {
      return await work();
    } finally {
      clearTimeout(timer);
      this.signal = outer;
    }
  }

  async connect(cancellable = true): Promise<Guard> {
    const session = await this.open(cancellable ? this.signal : this.lastCall);
    if (!this.dialect && session.dialect === "spark") this.fileSystem = new SparkFiles(() => this.open(this.lastCall));
    this.dialect = session.dialect;
    return new Guard(session, this.scratch, this.allow);
  }

  /** A fresh session in the scratch database, where a name that nothing rewrote can do no harm. */
  async inSession<Result>(work: (hive: Session) => Promise<Result>, cancellable = true): Promise<Result> {
    const hive = await this.connect(cancellable);
    try {
      if (this.scratch.roots.length === 0) {
        await this.findScratch(hive);
        // A WebHDFS that is down should be found out before anything is run.
        await this.files.list(`${this.scratch.roots[0]}/wg_${this.scratch.runId}`);
      }
      await this.enterScratch(hive);
      return await work(hive);
    } finally {
      await hive.close();
    }
  }

  async enterScratch(hive: Session): Promise<void> {
    await hive.run(`USE ${quoteIdentifier(this.scratch.database)}`);
    const { queue } = this.settings;
    if (queue && hive.dialect === "hive")
      for (const key of ["tez.queue.name", "mapreduce.job.queuename"]) await set(hive, key, queue);
  }

  /** As the first session had them, before any job's. */
  async serverSettings(hive: Session): Promise<Settings> {
    this.firstSettings ??= await readSettings(hive);
    return this.firstSettings;
  }

  /** Asked once, so that base and head see the same. */
  async describeProduction(hive: Session, table: TableName): Promise<TableInfo | undefined> {
    if (!this.production.has(table)) this.production.set(table, await describeTable(hive, table));
    return this.production.get(table);
  }

  /** For any location but a twin's. It fails where the files cannot be seen, rather than find none. */
  readonly productionFiles: Lister = {
    list: (location) =>
      // Spark reaches every file system that its tables are on.
      this.dialect === "spark" || this.scratch.tableAt(location)
        ? this.files.list(location)
        : listBeside(this.files, location, this.scratch.roots[0] ?? "", this.firstSettings),
  };

  inputFiles(paths: { location: string }[]): Promise<DataFile[]> {
    return filesIn(
      this.productionFiles,
      paths.map(({ location }) => location),
    );
  }

  async mayHaveFiles(location: string): Promise<boolean> {
    try {
      return !!(await this.productionFiles.list(location))?.length;
    } catch (error) {
      if (error instanceof CheckError && error.code === "refused") return true;
      throw error;
    }
  }

  async findScratch(hive: Session): Promise<void> {
    const settings = await this.serverSettings(hive);
    if (isOn(settings, SHARED_SESSION)) {
      const advice = "Use a Thrift server without it.";
      throw new CheckError("config", `With ${SHARED_SESSION}, a job's settings would reach every user. ${advice}`);
    }
    // Found out here, since it breaks Hive's own inserts before any row is fetched.
    if (hive.dialect === "hive" && isOn(settings, SERIALIZED_ROWS)) throw serializedRows();
    this.scratch.roots = await ensureScratchDatabase(hive, this.scratch.database, settings);
  }

  /** A twin of a table in another catalogue has to lie in that catalogue's own scratch database. */
  async enterCatalogue(hive: Session, catalogue: string): Promise<void> {
    if (this.catalogues.has(catalogue)) return;
    const roots = await ensureScratchDatabase(hive, `${catalogue}.${this.scratch.database}`, {});
    this.scratch.roots = [...new Set([...this.scratch.roots, ...roots])];
    this.catalogues.add(catalogue);
  }

  private open(signal?: AbortSignal): Promise<Session> {
    return this.signIn.attempt(() => openSession(this.server, signal));
  }
}
