import { isSameDirectory } from "./ownership.js";
import type { Table } from "./table.js";

/** The tables whose names have gone, by a DROP or with their session, while their files stay in production. */
export class LeftBehind {
  private tables: Table[] = [];

  add(table: Table): void {
    const { isFilled, writeLog } = table;
    // One that got no rows is kept too, so that it is reported as not measured.
    if (writeLog.partitions.length > 0 || (isFilled && !writeLog.wasEmptied)) this.tables.push(table);
  }

  /** The table that left files in this directory, which something else now takes over. */
  take(directory: string): Table | undefined {
    const found = this.tables.find(({ ownership }) => ownership && isSameDirectory(ownership.directory, directory));
    this.tables = this.tables.filter((table) => table !== found);
    return found;
  }

  /** Each with a name for the report, which is none of `taken`. */
  named(taken: string[]): [name: string, table: Table][] {
    const names = new Set(taken);
    return this.tables.map((table) => {
      let name = table.ownership?.label ?? "";
      while (names.has(name)) name += " (dropped)";
      names.add(name);
      return [name, table];
    });
  }
}
