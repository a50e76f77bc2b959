import { describeCreated } from "../cluster/catalogue.js";
import type { TableInfo } from "../cluster/describe.js";
import { DeniedError, type Session, StatementError } from "../cluster/session.js";
import { CheckError } from "../errors.js";
import { propertyList } from "../formats/ddl.js";
import { createTwin, formatNamed } from "../formats/index.js";
import type { Site } from "../scratch/site.js";
import { parseStatement } from "../script/parse.js";
import { quoteTable } from "../script/quote.js";
import { rewrite } from "../script/rewrite.js";
import type { Definition } from "../script/source.js";
import {
  type Allowances,
  type Readable,
  type Redirection,
  type Statement,
  splitCatalogue,
  type TableName,
} from "../script/statement.js";
import type { Substitutes } from "../writes/writer.js";
import { inlineQuery } from "./inline.js";
import { LeftBehind } from "./left-behind.js";
import { definedBy, keepsFiles, ownershipOf } from "./ownership.js";
import { Table } from "./table.js";

/** A table that the script touched, a view as its CREATE statement, or a name that it dropped. */
type Meaning = Table | Statement | "dropped";

const MOST_NESTED_VIEWS = 40;

/** What each production name means at this point of a trial. Nothing but its meanings lasts beyond a session. */
export class Workspace {
  readonly permanent = new Map<string, Meaning>();
  readonly temporary = new Map<TableName, Meaning>();
  /** Tables that have gone, and whose files production would keep. */
  readonly leftBehind = new LeftBehind();
  /** The production name behind each scratch name, for messages. */
  readonly originals = new Map<TableName, string>();
  private readonly views = new Map<string, Readable>();

  constructor(
    readonly site: Site,
    private readonly schema: Pick<ReadonlyMap<TableName, Definition>, "get" | "has">,
    readonly allow: Allowances,
    /** The most that a twin may be filled with, so that its rows can be changed. */
    readonly mostCopiedBytes = 0,
  ) {}

  newName(original: string, catalogue?: string): TableName {
    const name = this.site.scratch.newName(original, catalogue);
    this.originals.set(splitCatalogue(name)[1], original);
    return name;
  }

  /** A name for a table's twin, in the same catalogue. */
  async newTwin(hive: Session, original: TableName): Promise<TableName> {
    const [catalogue] = splitCatalogue(original);
    if (catalogue) await this.site.enterCatalogue(hive, catalogue);
    return this.newName(original, catalogue);
  }

  /** What the script itself has made of the name. */
  own(name: string): Meaning | undefined {
    return this.temporary.get(name) ?? this.permanent.get(name);
  }

  async exists(hive: Session, name: TableName): Promise<boolean> {
    const own = this.own(name);
    return own ? own !== "dropped" : this.schema.has(name) || !!(await this.site.describeProduction(hive, name));
  }

  /** The table to write or alter. Its twin is created on first use. */
  async table(hive: Session, name: TableName): Promise<Table> {
    const meaning = await this.meaningOf(hive, name);
    if (meaning instanceof Table) return meaning;
    if ("form" in meaning) throw new StatementError("compile", `${name} is a view, and cannot be written.`);
    const twin = await this.newTwin(hive, name);
    const { files, scratch } = this.site;
    await createTwin(meaning, { hive, files, name: twin, marks: scratch.marks, allow: this.allow });
    const table = new Table(await describeCreated(hive, twin), meaning, meaning);
    table.ownership = ownershipOf(meaning);
    this.permanent.set(name, table);
    return table;
  }

  /** Where a statement's reads go. A view or an overlay that they need is created in scratch. */
  async reads(hive: Session, statement: Statement, substitutes?: Substitutes, depth = 0): Promise<Redirection["read"]> {
    if (depth > MOST_NESTED_VIEWS) throw new StatementError("compile", `The view ${statement.writes[0]} reads itself.`);
    const resolved = new Map<TableName, Readable>();
    for (const name of statement.reads)
      resolved.set(name, await this.resolve(hive, name, statement, substitutes, depth));
    return (name) => resolved.get(name) ?? name;
  }

  private async resolve(
    hive: Session,
    name: TableName,
    reader: Statement,
    substitutes: Substitutes | undefined,
    depth: number,
  ): Promise<Readable> {
    const substitute = (table: TableName): TableName => substitutes?.get(table) ?? table;
    const meaning = await this.meaningOf(hive, name);
    if (meaning instanceof Table) {
      if (this.schema.has(name) && !meaning.under && !meaning.isFilled && !meaning.ledger.wasCleared) {
        if (!reader.writes.includes(name)) throw unfilled(name);
      }
      const source = meaning.source(name, substitute);
      if ("table" in source) return source.table;
      const marks = `TBLPROPERTIES (${propertyList(this.site.scratch.marks)})`;
      return this.view(hive, name, (view) => `CREATE VIEW ${quoteTable(view)} ${marks} AS ${source.query}`);
    }
    const definition = "form" in meaning ? meaning : definitionOf(meaning);
    if (!definition) return substitute(name);
    const read = await this.reads(hive, definition, substitutes, depth + 1);
    if (definition !== meaning && definition.reads.every((table) => read(table) === table)) return name;
    return this.view(hive, name, (view) =>
      rewrite(definition, { read, write: () => view, properties: this.site.scratch.marks }),
    );
  }

  private async view(hive: Session, original: TableName, create: (name: TableName) => string): Promise<Readable> {
    const text = create(original);
    const known = this.views.get(text);
    if (known) return known;
    const name = this.newName(original);
    const view = await hive.run(create(name)).then(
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

  private async meaningOf(hive: Session, name: TableName): Promise<Table | Statement | TableInfo> {
    const own = this.own(name);
    if (own === "dropped") throw new StatementError("compile", `${name} is used after the script has dropped it.`);
    if (own) return own;
    const definition = this.schema.get(name);
    if (definition) return this.define(hive, name, definition);
    const production = await this.site.describeProduction(hive, name);
    if (production) return production;
    const advice = "Check its name, or define it in a file under `schema`.";
    throw new StatementError("compile", `The table ${name} does not exist. ${advice}`);
  }

  private async define(
    hive: Session,
    name: TableName,
    { statements, problem, path }: Definition,
  ): Promise<Table | Statement> {
    if (problem) throw new CheckError(problem.code, problem.reason);
    const [create] = statements;
    if (create?.form === "create-view") return create;
    const twin = await this.newTwin(hive, name);
    for (const statement of statements) {
      if (statement.form === "create-table" && statement.asSelect) {
        throw new CheckError(
          "config",
          `${path} defines ${name} by a query. List its columns, or make that file a job.`,
        );
      }
      await hive.run(rewrite(statement, await this.redirection(hive, statement, twin)));
    }
    const production = await this.site.describeProduction(hive, name);
    const table = new Table(await describeCreated(hive, twin), production);
    const standing = production && ownershipOf(production);
    // A schema file that leaves EXTERNAL out does not make production's table a managed one.
    const isKept = standing && keepsFiles(standing, table.twin, await this.site.serverSettings(hive));
    table.ownership = isKept ? standing : definedBy(statements, table.twin);
    this.permanent.set(name, table);
    return table;
  }

  /** For a statement that creates or alters `twin`. */
  async redirection(
    hive: Session,
    statement: Statement,
    twin: TableName,
    substitutes?: Substitutes,
  ): Promise<Redirection> {
    const read = await this.reads(hive, statement, substitutes);
    const model = statement.form === "create-table" && statement.like;
    // LIKE copies properties that can point at the model's files, so the model is a twin too.
    const like = model ? (await this.table(hive, model)).twin : undefined;
    if (like && ["iceberg", "hudi"].includes(like.spark?.provider ?? ""))
      throw new CheckError("refused", `LIKE makes a broken copy of ${model}, in production too. List the columns.`);
    const own = statement.form === "create-table" ? formatNamed(statement.provider)?.twinProperties : undefined;
    const properties = { ...own, ...this.site.scratch.marks };
    return { read, write: () => twin, like: () => like?.name ?? twin, properties, managed: hive.dialect === "spark" };
  }
}

/** A production view that cannot be parsed is read as it stands. */
function definitionOf({ name, viewQuery, spark }: TableInfo): Statement | undefined {
  if (viewQuery === undefined) return undefined;
  try {
    return parseStatement(
      `CREATE VIEW ${quoteTable(name)} AS ${viewQuery}`,
      spark?.viewDatabase ?? name.replace(/\..*/, ""),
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
