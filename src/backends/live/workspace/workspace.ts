import { DeniedError, StatementError } from "../../../cluster/session.js";
import { CheckError } from "../../../errors.js";
import type { Definition, Schema } from "../../../model/script.js";
import {
  type Allowances,
  type Readable,
  type Redirection,
  type Statement,
  splitCatalogue,
  type TableName,
} from "../../../model/statement.js";
import type { TableInfo } from "../../../model/table.js";
import { parseStatement } from "../../../sql/parse.js";
import { quoteTable } from "../../../sql/quote.js";
import { rewrite } from "../../../sql/rewrite.js";
import { describeCreated } from "../catalogue.js";
import type { Cluster } from "../connection/cluster.js";
import type { Session } from "../dialect.js";
import { propertyList } from "../formats/ddl.js";
import { createTwin } from "../formats/twin.js";
import type { Substitutes } from "../method/method.js";
import { inlineQuery } from "./inline-view.js";
import { LeftBehind } from "./left-behind.js";
import { definedBy, keepsFiles, type Ownership, ownershipOf } from "./ownership.js";
import { Table } from "./table.js";

/** A table that the script touched, a view as its CREATE statement, or a name that it dropped. */
type Meaning = Table | Statement | "dropped";

const MOST_NESTED_VIEWS = 40;

/** What each production name means at this point of a trial. It outlasts the trial's sessions. */
export class Workspace {
  private readonly permanent = new Map<string, Meaning>();
  private readonly temporary = new Map<TableName, Meaning>();
  /** Tables that have gone, and whose files production would keep. */
  readonly leftBehind = new LeftBehind();
  /** The production name behind each scratch name, for messages. */
  private readonly originals = new Map<TableName, string>();
  private readonly views = new Map<string, Readable>();

  constructor(
    readonly cluster: Cluster,
    private readonly schema: Schema,
    readonly allow: Allowances,
    /** The most that a twin may be filled with, so that its rows can be changed. */
    readonly mostCopiedBytes = 0,
  ) {}

  newName(original: string, catalogue?: string): TableName {
    const name = this.cluster.scratch.newName(original, catalogue);
    this.originals.set(splitCatalogue(name)[1], original);
    return name;
  }

  /** A name for a table's twin, in the same catalogue. */
  async newTwin(session: Session, original: TableName): Promise<TableName> {
    const [catalogue] = splitCatalogue(original);
    if (catalogue) await this.cluster.sessions.enterCatalogue(session, catalogue);
    return this.newName(original, catalogue);
  }

  /** What the script itself has made of the name. */
  own(name: string): Meaning | undefined {
    return this.temporary.get(name) ?? this.permanent.get(name);
  }

  /** Whether the script has made a table or view of this name, and has not dropped it. */
  hasMade(name: string, temporary: boolean): boolean {
    return ((temporary ? this.temporary : this.permanent).get(name) ?? "dropped") !== "dropped";
  }

  isTemporary(name: string): boolean {
    return this.temporary.has(name);
  }

  add(name: string, meaning: Table | Statement, temporary = false): void {
    (temporary ? this.temporary : this.permanent).set(name, meaning);
  }

  /** A temporary table hides a permanent one of the same name, and goes first. */
  remove(name: string): void {
    if (!this.temporary.delete(name)) this.permanent.set(name, "dropped");
  }

  /** Every table whose files would stay, by its name in the report. */
  lastingTables(): [name: string, table: Table][] {
    const named = [...this.permanent].filter((pair): pair is [string, Table] => pair[1] instanceof Table);
    return [...named, ...this.leftBehind.named(named.map(([name]) => name))];
  }

  /** The production name behind a scratch table's. */
  originalOf(scratchName: TableName): string | undefined {
    return this.originals.get(scratchName);
  }

  /** Whether production would keep the files of a table or partition that is dropped. */
  async keepsFiles(session: Session, ownership: Ownership | undefined): Promise<boolean> {
    const purges = session.dialect.purgesByDefault(await this.cluster.server.settings(session));
    return ownership !== undefined && keepsFiles(ownership, purges);
  }

  async exists(session: Session, name: TableName): Promise<boolean> {
    const own = this.own(name);
    return own ? own !== "dropped" : this.schema.has(name) || !!(await this.cluster.production.describe(session, name));
  }

  /** The table to write or alter. Its twin is created on first use. */
  async table(session: Session, name: TableName): Promise<Table> {
    const meaning = await this.meaningOf(session, name);
    if (meaning instanceof Table) return meaning;
    if ("form" in meaning) throw new StatementError("compile", `${name} is a view, and cannot be written.`);
    const twin = await this.newTwin(session, name);
    const { scratch, server } = this.cluster;
    await createTwin(meaning, { session, files: server.files, name: twin, marks: scratch.marks, allow: this.allow });
    const table = new Table(await describeCreated(session, twin), meaning, meaning);
    table.ownership = ownershipOf(meaning);
    this.permanent.set(name, table);
    return table;
  }

  /** Where a statement's reads go. A view or an overlay that they need is created in scratch. */
  async reads(
    session: Session,
    statement: Statement,
    substitutes?: Substitutes,
    depth = 0,
  ): Promise<Redirection["read"]> {
    if (depth > MOST_NESTED_VIEWS) throw new StatementError("compile", `The view ${statement.writes[0]} reads itself.`);
    const resolved = new Map<TableName, Readable>();
    for (const name of statement.reads)
      resolved.set(name, await this.resolve(session, name, statement, substitutes, depth));
    return (name) => resolved.get(name) ?? name;
  }

  private async resolve(
    session: Session,
    name: TableName,
    reader: Statement,
    substitutes: Substitutes | undefined,
    depth: number,
  ): Promise<Readable> {
    const substitute = (table: TableName): TableName => substitutes?.get(table) ?? table;
    const meaning = await this.meaningOf(session, name);
    if (meaning instanceof Table) {
      if (this.schema.has(name) && !meaning.under && !meaning.isFilled && !meaning.writeLog.wasCleared) {
        if (!reader.writes.includes(name)) throw unfilled(name);
      }
      const source = meaning.source(name, substitute);
      if ("table" in source) return source.table;
      const marks = `TBLPROPERTIES (${propertyList(this.cluster.scratch.marks)})`;
      return this.view(session, name, (view) => `CREATE VIEW ${quoteTable(view)} ${marks} AS ${source.query}`);
    }
    const definition = "form" in meaning ? meaning : definitionOf(meaning);
    if (!definition) return substitute(name);
    const read = await this.reads(session, definition, substitutes, depth + 1);
    if (definition !== meaning && definition.reads.every((table) => read(table) === table)) return name;
    return this.view(session, name, (view) =>
      rewrite(definition, { read, write: () => view, properties: this.cluster.scratch.marks }),
    );
  }

  private async view(session: Session, original: TableName, create: (name: TableName) => string): Promise<Readable> {
    const text = create(original);
    const known = this.views.get(text);
    if (known) return known;
    const name = this.newName(original);
    const view = await session.run(create(name)).then(
      (): Readable => name,
      (error: unknown): Readable => {
        // An authorizer wants the grant option for a view, and only SELECT for the same query in its place.
        const query = error instanceof DeniedError && inlineQuery(text);
        if (!query) throw error;
        return { query };
      },
    );
    this.views.set(text, view);
    return view;
  }

  /** A temporary table's files go with its session's directory, unless it has a LOCATION. */
  endSession(): void {
    for (const meaning of this.temporary.values())
      if (meaning instanceof Table && meaning.ownership?.outlivesSession) this.leftBehind.add(meaning);
    this.temporary.clear();
  }

  /** A view holds the columns that its tables had when it was created. */
  forgetViews(): void {
    this.views.clear();
  }

  private async meaningOf(session: Session, name: TableName): Promise<Table | Statement | TableInfo> {
    const own = this.own(name);
    if (own === "dropped") throw new StatementError("compile", `${name} is used after the script has dropped it.`);
    if (own) return own;
    const definition = this.schema.get(name);
    if (definition) return this.define(session, name, definition);
    const production = await this.cluster.production.describe(session, name);
    if (production) return production;
    const advice = "Check its name, or define it in a file under `schema`.";
    throw new StatementError("compile", `The table ${name} does not exist. ${advice}`);
  }

  private async define(
    session: Session,
    name: TableName,
    { statements, problem, path }: Definition,
  ): Promise<Table | Statement> {
    if (problem) throw new CheckError(problem.code, problem.reason);
    const [create] = statements;
    if (create?.form === "create-view") return create;
    const twin = await this.newTwin(session, name);
    for (const statement of statements) {
      if (statement.form === "create-table" && statement.asSelect) {
        throw new CheckError(
          "config",
          `${path} defines ${name} by a query. List its columns, or make that file a job.`,
        );
      }
      await session.run(rewrite(statement, await this.redirection(session, statement, twin)));
    }
    const production = await this.cluster.production.describe(session, name);
    const table = new Table(await describeCreated(session, twin), production);
    const current = production && ownershipOf(production);
    // A schema file that leaves EXTERNAL out does not make production's table a managed one.
    table.ownership = (await this.keepsFiles(session, current))
      ? current
      : definedBy(statements, table.twin, session.dialect);
    this.permanent.set(name, table);
    return table;
  }

  /** For a statement that creates or alters `twin`. */
  async redirection(
    session: Session,
    statement: Statement,
    twin: TableName,
    substitutes?: Substitutes,
  ): Promise<Redirection> {
    const read = await this.reads(session, statement, substitutes);
    const model = statement.form === "create-table" && statement.like;
    // LIKE copies properties that can point at the model's files, so the model is a twin too.
    const like = model ? (await this.table(session, model)).twin : undefined;
    if (session.dialect.formatNamed(like?.dataSource?.provider)?.breaksUnderLike)
      throw new CheckError("refused", `LIKE makes a broken copy of ${model}, in production too. List the columns.`);
    const own =
      statement.form === "create-table" ? session.dialect.formatNamed(statement.provider)?.twinProperties : undefined;
    const properties = { ...own, ...this.cluster.scratch.marks };
    return {
      read,
      write: () => twin,
      like: () => like?.name ?? twin,
      properties,
      managed: session.dialect.externalNeedsLocation,
    };
  }
}

/** A production view that cannot be parsed is read as it stands. */
function definitionOf({ name, viewQuery, dataSource }: TableInfo): Statement | undefined {
  if (viewQuery === undefined) return undefined;
  try {
    return parseStatement(
      `CREATE VIEW ${quoteTable(name)} AS ${viewQuery}`,
      dataSource?.viewDatabase ?? name.replace(/\..*/, ""),
    );
  } catch (error) {
    if (error instanceof CheckError) return undefined;
    throw error;
  }
}

function unfilled(name: TableName): CheckError {
  const advice = "Add the job that fills it to this change, or waive `not-checked` until it has data.";
  return new CheckError("empty", `${name} is new, and no changed job fills it. ${advice}`);
}
