import { randomBytes } from "node:crypto";
import type { TableName } from "../../../model/statement.js";
import type { TableInfo } from "../../../model/table.js";

const RUN = "writegate.run";
/** When a miniature may be dropped by any run, in milliseconds since 1970. */
export const EXPIRES = "writegate.expires";

export const runOf = (table: TableName): string => /\.wg_([\da-f]{12})_/.exec(table)?.[1] ?? "";
export const marksOf = (runId: string): Record<string, string> => ({ [RUN]: runId, "external.table.purge": "true" });

/** One run's part of the scratch database: the names that it hands out, and how it knows its own tables. */
export class Scratch {
  readonly runId = randomBytes(6).toString("hex");
  /** Every name handed out and not yet cleared away. Some were never created. */
  readonly pending = new Set<TableName>();
  /** Tables of other runs that a sweep has chosen to drop. */
  readonly abandoned = new Set<TableName>();
  /** The directories in which the database keeps its tables. */
  roots: string[] = [];
  private count = 0;

  constructor(readonly database: string) {}

  /** The table properties of all that this run creates. */
  get marks(): Record<string, string> {
    return marksOf(this.runId);
  }

  /** `hint` is only for whoever reads the name. */
  newName(hint: string, catalogue?: string): TableName {
    const tail = hint
      .replace(/^(?:\w+\.)+/, "")
      .replace(/\W/g, "_")
      .toLowerCase();
    const name = `${catalogue ? `${catalogue}.` : ""}${this.database}.wg_${this.runId}_${++this.count}_${tail.slice(-40)}`;
    this.pending.add(name);
    return name;
  }

  /** Whether some run of writegate could have handed out this name. */
  isScratchName(table: TableName): boolean {
    return new RegExp(`^(?:\\w+\\.)?${this.database}\\.wg_[\\da-f]{12}_\\d+_\\w*$`).test(table);
  }

  isOwnName(table: TableName): boolean {
    return this.isScratchName(table) && runOf(table) === this.runId;
  }

  isOwn({ name, properties }: TableInfo): boolean {
    return this.isOwnName(name) && properties[RUN] === this.runId;
  }

  isMarked({ name, properties }: TableInfo): boolean {
    return this.isScratchName(name) && properties[RUN] === runOf(name);
  }

  /** Whether any run may clear this table away. */
  isDiscarded(table: TableInfo): boolean {
    return this.isMarked(table) && (this.abandoned.has(table.name) || Number(table.properties[EXPIRES]) <= Date.now());
  }

  /** The scratch table in whose directory a location lies, by its path alone, and so with no catalogue. */
  tableAt(location: string): TableName | undefined {
    // Spark writes a local path with one slash or with three.
    const plain = (path: string): string => path.replace(/^file:\/+/, "file:/");
    const root = this.roots.map(plain).find((directory) => plain(location).startsWith(`${directory}/`));
    const names =
      root === undefined
        ? []
        : plain(location)
            .slice(root.length + 1)
            .split("/");
    return names.length === 0 || names.includes("..") ? undefined : `${this.database}.${names[0]}`;
  }
}
