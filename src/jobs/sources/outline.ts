import type { Script } from "../../model/script.js";
import type { Statement, TableName } from "../../model/statement.js";

type StatementKind = "set" | "use" | "insert" | "create" | "drop" | "alter" | "select" | "other";

/** A summary of a statement for reports. It omits the statement's text, which can hold a secret. */
export type Outline = Pick<Statement, "line" | "origin" | "reads" | "writes"> & {
  kind: StatementKind;
  directories?: string[];
  /** Set if a trial skips the statement. */
  leftOut?: true;
};

/** Any form that is not listed is of the kind `other`. */
const KINDS: Partial<Record<Statement["form"], StatementKind>> = {
  set: "set",
  use: "use",
  insert: "insert",
  change: "insert",
  "create-table": "create",
  "create-view": "create",
  "create-database": "create",
  drop: "drop",
  "add-partition": "alter",
  "drop-partition": "alter",
  "alter-table": "alter",
  rename: "alter",
  select: "select",
};

const NEVER_RUN = new Set<Statement["form"]>(["select", "inspect", "msck", "create-database", "housekeeping"]);

/** Whether a trial skips the statement, whatever ran before it. An ANALYZE or a compaction may be skipped as well. */
export const isAlwaysLeftOut = (statement: Statement): boolean =>
  statement.form === "alter-table" ? statement.partition !== undefined : NEVER_RUN.has(statement.form);

/** Summarises the job's own statements, without those that come from the config's `settings` and `varsFile`. */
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
      kind: KINDS[form] ?? "other",
      reads,
      writes,
      ...(directories.length > 0 && { directories }),
      ...(origin && { origin }),
      ...(leftOut && { leftOut }),
    };
  });
}
