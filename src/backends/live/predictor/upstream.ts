import type { Program } from "../../../model/script.js";
import type { Statement, TableName } from "../../../model/statement.js";
import { writesRows } from "../../../model/statement.js";

const statementsOf = ({ sessions }: Program): Statement[] => sessions.flat();

/**
 * The other changed jobs that have to run first, in order: those that fill a table which the job reads, and which is
 * new or has new columns. `isNew` answers that for a table which no script defines.
 */
export async function upstreamOf(
  job: Program,
  others: Program[],
  isNew: (table: TableName) => Promise<boolean>,
): Promise<Program[]> {
  const ordered: Program[] = [];
  const seen = new Set([job.path]);
  const visit = async (reader: Program): Promise<void> => {
    for (const table of inputsOf(reader)) {
      const filler = others.find((other) => !seen.has(other.path) && fills(other, table));
      if (!filler || !(reshapes(filler, table) || (await isNew(table)))) continue;
      seen.add(filler.path);
      await visit(filler);
      ordered.push(filler);
    }
  };
  await visit(job);
  return ordered;
}

/** The tables that it reads without having created them. */
function inputsOf(program: Program): Set<TableName> {
  const inputs = new Set<TableName>();
  const created = new Set<TableName>();
  for (const statement of statementsOf(program)) {
    for (const table of statement.reads) if (!created.has(table)) inputs.add(table);
    if (statement.form === "create-table" && !statement.ifNotExists) created.add(statement.table);
  }
  return inputs;
}

function fills(program: Program, table: TableName): boolean {
  return statementsOf(program).some((statement) =>
    statement.form === "rename" ? statement.to === table : writesRows(statement) && statement.writes.includes(table),
  );
}

function reshapes(program: Program, table: TableName): boolean {
  return statementsOf(program).some((statement) => {
    if (statement.form === "create-table") return statement.table === table && !statement.ifNotExists;
    return (statement.form === "alter-table" || statement.form === "rename") && statement.writes.includes(table);
  });
}
