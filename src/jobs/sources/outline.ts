import type { Script } from "../../model/script.js";
import type { Statement, TableName } from "../../model/statement.js";

export type Kind = "set" | "use" | "insert" | "create" | "drop" | "alter" | "select" | "other";

/** A statement without its text, which can hold a secret. */
export type Outline = Pick<Statement, "line" | "origin" | "reads" | "writes"> & {
  kind: Kind;
  directories?: string[];
  /** A check does not run it. */
  leftOut?: true;
};

const KINDS: Record<Statement["form"], Kind> = {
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

const LEFT_OUT = new Set<Statement["form"]>(["select", "inspect", "msck", "create-database", "housekeeping"]);

/** The job's own statements, in order. Those that the config supplies are not among them. */
export function outlineOf({ sessions }: Script): Outline[] {
  const written = new Set<TableName>();
  const own = sessions.flat().filter(({ line }) => line > 0);
  return own.map((statement) => {
    const { form, line, origin, reads, writes } = statement;
    const leftOut = isLeftOut(statement, written);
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

function isLeftOut(statement: Statement, written: Set<TableName>): boolean {
  if (statement.form === "analyze") return !written.has(statement.table);
  return statement.form === "alter-table" ? statement.partition !== undefined : LEFT_OUT.has(statement.form);
}
