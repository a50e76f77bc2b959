import { listBeside } from "../../../cluster/storage/storage.js";
import { CheckError } from "../../../errors.js";
import { type DataFile, filesIn, type Lister } from "../../../model/files.js";
import type { TableName } from "../../../model/statement.js";
import type { TableInfo } from "../../../model/table.js";
import { describeTable } from "../catalogue.js";
import type { EngineSession } from "../dialect.js";
import type { Scratch } from "../scratch/scratch.js";
import type { Server } from "./server.js";
/** Production's tables and files, which are only read. */
export class Production implements Lister {
  private readonly tables = new Map<TableName, TableInfo | undefined>();

  constructor(
    protected readonly server: Server,
    protected readonly scratch: Scratch,
  ) {}

  /** Each table is described once and then remembered, so that the base and the head see the same definition. */
  async describe(session: EngineSession, table: TableName): Promise<TableInfo | undefined> {
    if (!this.tables.has(table)) this.tables.set(table, await describeTable(session, table));
    return this.tables.get(table);
  }

  /** Throws for a location on a file system that WebHDFS does not serve, which would otherwise look empty. */
  list(location: string): Promise<DataFile[] | undefined> {
    const { server, scratch } = this;
    return server.dialect.ownFileSystem || scratch.tableAt(location)
      ? server.files.list(location)
      : listBeside(server.files, location, scratch.roots[0] ?? "", server.knownSettings);
  }

  filesAt(paths: { location: string }[]): Promise<DataFile[]> {
    const locations = paths.map(({ location }) => location);
    return filesIn(this, locations);
  }

  async mayHaveFiles(location: string): Promise<boolean> {
    try {
      return !!(await this.list(location))?.length;
    } catch (error) {
      if (error instanceof CheckError && error.code === "refused") return true;
      throw error;
    }
  }
}
