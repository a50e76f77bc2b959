import type { Script } from "../../model/script.js";
import type { Statement, TableName } from "../../model/statement.js";

type StatementKind = "set" | "use" | "insert" | "create" | "drop" | "alter" | "select" | "other";

/** A statement without its text, which can hold a secret. */
export type Outline = Pick<Statement, "line" | "origin" | "reads" | "writes"> & {
  kind: StatementKind;
  directories?: string[];
  /** A check does not run it. */
  leftOut?: true;
};

const KINDS: Record<Statement["form"], StatementKind> = {
  set: "set",
  use: "use",
  insert: "insert",
  change: "insert",
  compact: "other",
  housekeeping: "other",
  "create-table": "create",
  "create-view": "create",
  "create-database": "create",
  drop: "drop",
  "add-partition": "alter",
  "drop-partition": "alter",
  "alter-table": "alter",
  rename: "alter",
  select: "select",
  truncate: "other",
  analyze: "other",
  resource: "other",
  inspect: "other",
  msck: "other",
};

const NEVER_RUN = new Set<Statement["form"]>(["select", "inspect", "msck", "create-database", "housekeeping"]);

/** Whether a trial skips the statement, whatever ran before it. An ANALYZE or a compaction may be skipped as well. */
export const isAlwaysLeftOut = (statement: Statement): boolean =>
  statement.form === "alter-table" ? statement.partition !== undefined : NEVER_RUN.has(statement.form);

/** The job's own statements, in order. Those that the config supplies are not among them. */
export function outlineOf({ sessions }: Script): Outline[] {
  const written = new Set<TableName>();
  const own = sessions.flat().filter(({ line }) => line > 0);
  return own.map((statement) => {
    const { form, line, origin, reads, writes } = statement;
    const leftOut = statement.form === "analyze" ? !written.has(statement.table) : isAlwaysLeftOut(statement);
    if (!leftOut) for (const table of writes) written.add(table);
    const targets = form === "insert" ? statement.targets : [];
    const directories = targets.flatMap((target) => ("directory" in target ? target.directory : []));
    return {
      line,
      kind: KINDS[form],
      reads,
      writes,
      ...(directories.length > 0 && { directories }),
      ...(origin && { origin }),
      ...(leftOut && { leftOut }),
    };
  });
}
