import type { QueryResult } from "../../../cluster/session.js";
import { CheckError } from "../../../errors.js";
import { type Allowances, type Statement, splitCatalogue, type TableName } from "../../../model/statement.js";
import { checkAllowed } from "../../../sql/allow/check.js";
import { analyse, parseStatement } from "../../../sql/parse.js";
import { describeTable } from "../catalogue.js";
import type { Dialect, Session } from "../dialect.js";
import type { Scratch } from "./scratch.js";

/** The only way to the cluster. It trusts no caller: every statement is checked as the text that will be sent. */
export class Guard implements Session {
  private database = "default";
  private readonly allow: Allowances;

  constructor(
    private readonly session: Session,
    private readonly scratch: Scratch,
    allow: Allowances,
  ) {
    this.allow = {
      ...allow,
      properties: [...allow.properties, "writegate.*", ...COLUMN_STATISTICS, ...session.dialect.twinProperties],
    };
  }

  get dialect(): Dialect {
    return this.session.dialect;
  }

  async run(sql: string): Promise<QueryResult> {
    const statement = parseStatement(sql, this.database);
    const tables = this.scan(statement);
    const allowed = { tables, database: this.database, scratch: this.scratch };
    const objection = await this.dialect.whyUnsafe(this.session, statement, allowed);
    if (objection !== undefined) stop(objection);
    const isNew = statement.form === "create-table" || statement.form === "create-view";
    if (!isNew) for (const table of tables) await this.readBack(table, statement);
    const result = await this.session.run(statement.text);
    this.database = statement.database;
    return result;
  }

  /** Asks the authorizer, and creates nothing. */
  async mayCreateIn(database: string): Promise<boolean> {
    return (await this.dialect.mayCreate?.(this.session, `${database}.wg_${this.scratch.runId}`)) ?? true;
  }

  close(): Promise<void> {
    return this.session.close();
  }

  /** Returns the tables that the text writes, or whose directories it does. */
  private scan(statement: Statement): TableName[] {
    const { notes } = analyse(statement.text, statement.database);
    checkAllowed(statement, this.allow, notes.uses);
    if (statement.form === "housekeeping") stop("it could delete files");
    const attaches =
      (statement.form === "create-table" && statement.location !== undefined) ||
      (statement.form === "add-partition" && statement.locations.length > 0);
    if (attaches) stop("it has a LOCATION, and dropping its table could delete what is there");
    if (statement.form === "rename" || statement.form === "msck") stop("it would move or attach files");
    if (statement.form === "create-database" && statement.name.replace(/^\w+\./, "") !== this.scratch.database) {
      stop(`it would create the database ${statement.name}`);
    }
    // An EXPLAIN counts too, since compiling an insert makes a staging directory in its target.
    const tables = [
      ...notes.tables.filter(({ role }) => role === "write").map(({ table }) => table),
      ...notes.directories.map(({ path }) => this.scratch.tableAt(path) ?? stop(`it would write to ${path}`)),
    ];
    for (const table of tables) {
      const isPermitted = clearsAway(statement) ? this.scratch.isScratchName(table) : this.scratch.isOwnName(table);
      const isAdopted = statement.form === "create-table" && !statement.asSelect && this.scratch.abandoned.has(table);
      if (!isPermitted && !isAdopted) stop(`it would write to ${table}`);
    }
    return [...new Set(tables)];
  }

  private async readBack(name: TableName, statement: Statement): Promise<void> {
    if (statement.form === "inspect") return;
    const table = await describeTable(this.session, name);
    if (!table) return;
    const owner = this.scratch.tableAt(table.location) ?? "";
    const mayGo = this.scratch.isOwnName(owner) || this.scratch.abandoned.has(owner);
    if (statement.form === "drop" && mayGo && this.dialect.isAliasOf(table, owner)) return;
    if (!this.scratch.isOwn(table) && !(clearsAway(statement) && this.scratch.isDiscarded(table))) {
      stop(`${name} is not marked as this run's`);
    }
    if (table.viewQuery !== undefined) return;
    const hasPartitions = table.partitionColumns.length > 0 && table.properties.numPartitions !== "0";
    // Where partitions cannot be located in bulk, it is enough that no statement which could move one gets past the guard.
    const partitions = (hasPartitions && (await this.dialect.partitionLocations?.(this.session, table))) || [];
    const named = Object.entries({ ...table.serdeProperties, ...table.properties }).filter(([key]) =>
      HOLDS_A_PATH.test(key),
    );
    for (const location of [table.location, ...partitions, ...named.map(([, path]) => path)]) {
      if (this.scratch.tableAt(location) !== splitCatalogue(name)[1]) stop(`${name} has files in ${location}`);
    }
  }
}

/** Data sources and table formats take a table's place from these, whatever its location says. */
const HOLDS_A_PATH = /^(?:path|write\.[\w.-]*path)$/i;

const COLUMN_STATISTICS = "numDVs numNulls lowValue highValue avgColLen maxColLen numTrues numFalses".split(" ");

const TAKES_FILES = /^ALTER TABLE \S+ SET TBLPROPERTIES \('(?:EXTERNAL'='false|external\.table\.purge'='true)'\)$/;

/** A drop, or the step before it that makes Hive delete the files too. */
const clearsAway = ({ form, text }: Statement): boolean => form === "drop" || TAKES_FILES.test(text);

function stop(cause: string): never {
  const advice = "Nothing was written. If the job is an ordinary one, report this as a bug in writegate.";
  throw new CheckError("refused", `The guard stopped a statement, because ${cause}. ${advice}`);
}
