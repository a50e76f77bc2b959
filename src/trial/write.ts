import { describeCreated } from "../cluster/catalogue.js";
import { partitionKeys, type TableInfo } from "../cluster/describe.js";
import type { DataFile } from "../cluster/files.js";
import { inPartitions, specOf } from "../cluster/partitions.js";
import type { Session } from "../cluster/session.js";
import { createPlainTable, propertyList } from "../formats/ddl.js";
import type { Reach } from "../formats/format.js";
import { formatOf } from "../formats/index.js";
import { rewrite } from "../script/rewrite.js";
import type { InsertTarget, Of, Statement } from "../script/statement.js";
import type { TargetWrite } from "../writes/ledger.js";
import type { Execution, NewFiles, Target, Writer, WriteStep } from "../writes/writer.js";
import { byPartition, holdsNoRows, liveFilesOf, notAmong } from "./new-files.js";
import { conditionOf, Table } from "./table.js";
import type { Workspace } from "./workspace.js";

export type Context = { hive: Session; workspace: Workspace; writer: Writer } & Pick<
  WriteStep,
  "isReadLater" | "isUsedLater" | "setByJob" | "cores"
>;

export const reachOf = ({ hive, workspace }: Context): Reach => ({ hive, files: workspace.site.files });

export function stepOf(statement: Statement, { hive, workspace, isReadLater, isUsedLater, setByJob, cores }: Context) {
  return {
    hive,
    statement,
    isReadLater,
    isUsedLater,
    setByJob,
    cores,
    newName: (hint: string) => workspace.newName(hint),
  };
}

export async function insert(statement: Of<"insert">, context: Context): Promise<void> {
  const { hive, workspace, writer } = context;
  const outputs = new Map<string, { table: Table; target: Target; inserts: InsertTarget[]; before: DataFile[] }>();
  for (const into of statement.targets) {
    const name = "table" in into ? into.table : into.directory;
    const table = "table" in into ? await workspace.table(hive, name) : await holderOf(name, context);
    const { location } = table.twin;
    const replacesAll = into.overwrite && partitionKeys(table.twin).length === 0;
    const target = { name, twin: table.twin.name, directory: "table" in into ? undefined : location, replacesAll };
    const before = table.isFilled ? await liveFilesOf(table.twin, reachOf(context)) : [];
    outputs.set(name, { table, target, before, inserts: [...(outputs.get(name)?.inserts ?? []), into] });
  }
  const write = (name: string): string => outputs.get(name)?.target.twin ?? name;
  const directory = (path: string): string => outputs.get(path)?.target.directory ?? path;
  const results = await writer.write({
    ...stepOf(statement, context),
    targets: [...outputs.values()].map(({ target }) => target),
    sql: async (substitutes) =>
      rewrite(statement, { read: await workspace.reads(hive, statement, substitutes), write, directory }),
    run: async (sql) => {
      const { tasks } = await hive.run(sql);
      const written: Execution["written"] = new Map();
      for (const { target, table, before } of outputs.values()) {
        const live = await liveFilesOf(table.twin, reachOf(context));
        if (hive.dialect === "spark") table.ledger.keepOnly(new Set(live.map(({ path }) => path)));
        written.set(target, {
          twin: table.twin,
          partitions: await newFiles(table.twin, target, notAmong(live, before), hive),
        });
      }
      return { tasks, written };
    },
  });
  for (const { table, target, inserts } of outputs.values()) record(table, inserts, results.get(target));
}

export async function createAsSelect(statement: Of<"create-table">, context: Context): Promise<Table> {
  const { hive, workspace, writer } = context;
  const target = { name: statement.table, twin: await workspace.newTwin(hive, statement.table), replacesAll: true };
  const step: WriteStep = {
    ...stepOf(statement, context),
    targets: [target],
    sql: async (substitutes) =>
      rewrite(statement, await workspace.redirection(hive, statement, target.twin, substitutes)),
    run: async (sql) => {
      const { tasks } = await hive.run(sql);
      const twin = await describeCreated(hive, target.twin);
      const partitions = await newFiles(twin, target, await liveFilesOf(twin, reachOf(context)), hive);
      return { tasks, written: new Map([[target, { twin, partitions }]]) };
    },
  };
  const result = (await writer.write(step)).get(target);
  const table = new Table(await describeCreated(hive, target.twin));
  table.clear("true");
  table.fill("true");
  table.ledger.add(statement.line, result);
  return table;
}

/** A directory is written inside a table of one text column, so that dropping the table removes it. */
async function holderOf(path: string, { hive, workspace }: Context): Promise<Table> {
  const known = workspace.own(path);
  if (known instanceof Table) return known;
  const name = workspace.newName(path);
  const properties = propertyList({ ...workspace.site.scratch.marks, "serialization.last.column.takes.rest": "true" });
  await hive.run(`${createPlainTable(hive, name)} (line string) STORED AS TEXTFILE TBLPROPERTIES (${properties})`);
  const table = new Table(await describeCreated(hive, name));
  // The write replaces whatever a dropped table left there.
  workspace.leftBehind.take(path);
  workspace.permanent.set(path, table);
  return table;
}

async function newFiles(twin: TableInfo, target: Target, files: DataFile[], hive: Session): Promise<NewFiles[]> {
  return (await holdsNoRows(twin, files, hive, !target.directory)) ? [] : byPartition(twin, files);
}

function record(table: Table, inserts: InsertTarget[], result: TargetWrite | undefined): void {
  const { twin } = table;
  const { partitionColumns } = twin;
  const keys = partitionKeys(twin);
  const partitions = result?.partitions ?? [];
  const specs = new Set(partitions.map(({ spec }) => spec));
  const overwritesAll = result?.writing && formatOf(twin).overwritesAll?.(twin, result.writing.settings);
  for (const into of inserts) {
    const terms = "table" in into ? into.partition : [];
    table.fill(conditionOf(terms));
    if (!into.overwrite) continue;
    const isStatic = overwritesAll || terms.filter(({ literal }) => literal !== undefined).length === keys.length;
    const hasHiddenKeys = keys.length > partitionColumns.length;
    const replaced = hasHiddenKeys ? [] : partitions.map(({ values }) => values);
    table.isPartlyReplaced ||= hasHiddenKeys && !isStatic;
    table.clear(isStatic ? conditionOf(terms) : inPartitions(partitionColumns, replaced), (values) =>
      specs.has(specOf(keys, values)),
    );
    table.ledger.remove(({ spec }) => keys.length === 0 || specs.has(spec));
  }
  table.ledger.add(inserts[0]?.line ?? 0, result);
}
