import { isSameDirectory } from "./ownership.js";
import type { Table } from "./table.js";

/** Tables that were dropped, or that ended with their session, but whose files production would keep. */
export class LeftBehind {
  private tables: Table[] = [];

  add(table: Table): void {
    const { isFilled, writeLog } = table;
    // A table whose write produced no rows is kept too, so that the report can say that it was not measured.
    if (writeLog.partitions.length > 0 || (isFilled && !writeLog.wasEmptied)) this.tables.push(table);
  }

  /** Removes and returns the table that left files in a directory, when another table or write takes it over. */
  take(directory: string): Table | undefined {
    const found = this.tables.find(({ ownership }) => ownership && isSameDirectory(ownership.directory, directory));
    this.tables = this.tables.filter((table) => table !== found);
    return found;
  }

  /** The tables, each with a name for the report. " (dropped)" is added to a name that is among `taken`. */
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
