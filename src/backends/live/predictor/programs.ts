import { partitionsUsed, programOf } from "../../../jobs/program.js";
import type { Program } from "../../../model/script.js";
import { statementsOf } from "../../../model/script.js";
import type { TableName } from "../../../model/statement.js";
import { tablesFilledBy } from "../../../model/statement.js";
import type { JobToRun, Variant } from "../../../model/variant.js";
import type { Cluster } from "../connection/cluster.js";
import { Workspace } from "../workspace/workspace.js";
import { type ChosenPartition, choosePartition } from "./partition-of.js";
/** Turns each variant into a runnable program, once. That includes choosing the values of `partitionOf` variables. */
export class Programs {
  private readonly partitions = new Map<string, ChosenPartition>();
  private readonly programs = new Map<Variant, Program & { notes: string[] }>();

  constructor(
    private readonly cluster: Cluster,
    private readonly jobs: JobToRun[],
  ) {}

  /** The variant's program, with notes on the partitions that were chosen. Throws if the variant cannot be run. */
  async of(path: string, variant: Variant): Promise<Program & { notes: string[] }> {
    const { cluster, partitions } = this;
    const known = this.programs.get(variant);
    if (known) return known;
    const used = partitionsUsed(variant);
    for (const column of used.filter((name) => !partitions.has(name)))
      partitions.set(column, await cluster.sessions.inScratch((session) => choosePartition(cluster, session, column)));
    const notes = used.flatMap((column) => partitions.get(column)?.note ?? []);
    const program = { ...programOf(path, variant, (column) => partitions.get(column)?.value), notes };
    this.programs.set(variant, program);
    return program;
  }

  /** The changed jobs that must run before `program`, in order: those that fill a new or altered table it reads. */
  async upstreamOf(program: Program, { schema, allow }: Variant): Promise<Program[]> {
    const { cluster } = this;
    const others: Program[] = [];
    for (const { path, head } of this.jobs) {
      // A job that cannot be run is skipped here. Its own check reports the problem.
      if (path !== program.path) others.push(...[await this.of(path, head).catch(() => [])].flat());
    }
    const isNew = (table: TableName): Promise<boolean> =>
      cluster.sessions.inScratch(async (session) => {
        if (!(await cluster.production.describe(session, table))) return true;
        return schema.has(table) && (await new Workspace(cluster, schema, allow).table(session, table)).addsColumns;
      });

    const ordered: Program[] = [];
    const seen = new Set([program.path]);
    const visit = async (reader: Program): Promise<void> => {
      for (const table of inputsOf(reader)) {
        const filler = others.find((other) => !seen.has(other.path) && fills(other, table));
        if (!filler || !(reshapes(filler, table) || (await isNew(table)))) continue;
        seen.add(filler.path);
        await visit(filler);
        ordered.push(filler);
      }
    };
    await visit(program);
    return ordered;
  }
}

/** The tables that a program reads without having created them first. */
function inputsOf(program: Program): Set<TableName> {
  const inputs = new Set<TableName>();
  const created = new Set<TableName>();
  for (const statement of statementsOf([program])) {
    for (const table of statement.reads) if (!created.has(table)) inputs.add(table);
    if (statement.form === "create-table" && !statement.ifNotExists) created.add(statement.table);
  }
  return inputs;
}

const fills = (program: Program, table: TableName): boolean =>
  statementsOf([program]).flatMap(tablesFilledBy).includes(table);

function reshapes(program: Program, table: TableName): boolean {
  return statementsOf([program]).some((statement) => {
    if (statement.form === "create-table") return statement.table === table && !statement.ifNotExists;
    return (statement.form === "alter-table" || statement.form === "rename") && statement.writes.includes(table);
  });
}
