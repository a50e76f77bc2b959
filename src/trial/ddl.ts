import { describeCreated, partitionLocations } from "../cluster/catalogue.js";
import { StatementError } from "../cluster/session.js";
import { rewrite } from "../script/rewrite.js";
import type { Of, Statement } from "../script/statement.js";
import type { PartitionWrite } from "../writes/ledger.js";
import { liveFilesOf } from "./new-files.js";
import { alteredBy, createdBy, dropKeepsFiles, keepsFiles } from "./ownership.js";
import { conditionOf, coverageOf, Table } from "./table.js";
import { type Context, createAsSelect, reachOf } from "./write.js";

export async function create(statement: Of<"create-table" | "create-view">, context: Context): Promise<void> {
  const { hive, workspace } = context;
  const { table: name, temporary, ifNotExists } = statement;
  const names = temporary ? workspace.temporary : workspace.permanent;
  const isMadeAlready = (names.get(name) ?? "dropped") !== "dropped";
  if (isMadeAlready && !ifNotExists && !statement.orReplace) {
    throw new StatementError("compile", `${name} exists already. Drop it first.`);
  }
  // A CTAS is measured even if production has its table, since that is most often left by a run of this very job.
  const makesRows = statement.form === "create-table" && statement.asSelect;
  if (ifNotExists && (isMadeAlready || (!temporary && !makesRows && (await workspace.exists(hive, name))))) return;
  if (statement.form === "create-view") return void names.set(name, statement);
  const table = makesRows ? await createAsSelect(statement, context) : await createEmpty(statement, context);
  table.ownership = createdBy(statement, table.twin);
  const earlier = workspace.leftBehind.take(table.ownership.directory);
  // A CTAS replaces what its directory held.
  if (earlier && !makesRows) {
    table.ledger.inherit(earlier.ledger);
    if (table.twin.partitionColumns.length === 0) table.unattached = table.ownership.directory;
  }
  names.set(name, table);
}

async function createEmpty(statement: Of<"create-table">, { hive, workspace }: Context): Promise<Table> {
  const twin = await workspace.newTwin(hive, statement.table);
  await hive.run(rewrite(statement, await workspace.redirection(hive, statement, twin)));
  const table = new Table(await describeCreated(hive, twin));
  const { location, ifNotExists } = statement;
  const wasDropped = workspace.own(statement.table) === "dropped";
  // Dropping an external table keeps its files, so it does not clear what earlier runs wrote.
  const isKept = keepsFiles(createdBy(statement, table.twin), table.twin, await workspace.site.serverSettings(hive));
  if ((!ifNotExists || wasDropped) && !isKept) table.ledger.markCleared(() => true);
  if (location && table.twin.partitionColumns.length === 0 && (await workspace.site.mayHaveFiles(location))) {
    table.unattached = location;
  }
  return table;
}

export async function drop(statement: Of<"drop">, { hive, workspace }: Context): Promise<void> {
  const { table: name, ifExists } = statement;
  const own = workspace.own(name);
  const server = await workspace.site.serverSettings(hive);
  if (own instanceof Table && own.ownership && dropKeepsFiles(statement, own.ownership, own.twin, server))
    workspace.leftBehind.add(own);
  if (workspace.temporary.delete(name)) return;
  // By default Hive lets a DROP of a missing table pass.
  if (ifExists || (await workspace.exists(hive, name))) workspace.permanent.set(name, "dropped");
}

/** Only the meaning of the names changes: renaming a twin would move its files. */
export async function rename({ table: from, to }: Of<"rename">, { hive, workspace }: Context): Promise<void> {
  const table = await workspace.table(hive, from);
  if (await workspace.exists(hive, to)) {
    // Production has the name only because of an earlier run, unless the script made it.
    if (workspace.own(to)) throw new StatementError("compile", `${to} exists already. Drop it first.`);
  }
  if (workspace.temporary.delete(from)) workspace.temporary.set(to, table);
  else workspace.permanent.set(from, "dropped").set(to, table);
}

export async function clear(statement: Of<"truncate" | "drop-partition">, context: Context): Promise<void> {
  const table = await context.workspace.table(context.hive, statement.table);
  const cleared = statement.partitions.length > 0 ? statement.partitions : [[]];
  const server = await context.workspace.site.serverSettings(context.hive);
  const isKept =
    statement.form === "drop-partition" && table.ownership && keepsFiles(table.ownership, table.twin, server);
  for (const terms of cleared)
    table.clear(conditionOf(terms), isKept ? () => false : coverageOf(terms, table.twin.partitionColumns));
  if (!table.isFilled) return;
  await runOnTwin(statement, table, context).catch((error: unknown) => {
    // The partition may be one that only production has.
    if (!(error instanceof StatementError && /partitions?[ _]not[ _]found/i.test(error.message))) throw error;
  });
  const left = new Set((await liveFilesOf(table.twin, reachOf(context))).map(({ path }) => path));
  const isGone = ({ paths }: PartitionWrite): boolean =>
    statement.partitions.length === 0 || paths.some((path) => !left.has(path));
  if (isKept) table.ledger.detach(isGone);
  else
    table.ledger.remove((partition) => isGone(partition) && !(partition.isDetached && statement.partitions.length > 0));
}

/** A partition with no files changes nothing that is measured. One with files cannot be given to a twin. */
export async function addPartitions(statement: Of<"add-partition">, { hive, workspace }: Context): Promise<void> {
  const table = await workspace.table(hive, statement.table);
  const { under } = table;
  const wanted = statement.partitions.map(conditionOf);
  const present =
    under?.partitionColumns.length && !under.spark ? await partitionLocations(hive, under, wanted.join(" OR ")) : [];
  if (present.length >= wanted.length) return;
  for (const location of statement.locations) {
    if (await workspace.site.mayHaveFiles(location)) table.unattached = location;
  }
}

export async function alter(statement: Of<"alter-table">, context: Context): Promise<void> {
  const table = await context.workspace.table(context.hive, statement.table);
  await runOnTwin(statement, table, context);
  table.twin = await describeCreated(context.hive, table.twin.name);
  table.ownership &&= alteredBy(statement, table.ownership);
  context.workspace.forgetViews();
}

export async function runOnTwin(statement: Statement, { twin }: Table, { hive }: Context): Promise<void> {
  await hive.run(rewrite(statement, { read: () => twin.name, write: () => twin.name }));
}
