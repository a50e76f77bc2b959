/** A file, with its path below the directory that was listed. */
export type DataFile = { path: string; bytes: number; modified: number };

export type Directory = { name: string; modified: number };

export interface FileSystem {
  /**
   * The data files at any depth below a location that Hive gave, sorted by path. Hidden files are left out, as Hive
   * leaves them out. Undefined if the directory does not exist; one that cannot be listed is an error.
   */
  list(location: string): Promise<DataFile[] | undefined>;
  directoriesIn(location: string): Promise<Directory[]>;
  /** Asks, and writes nothing. */
  mayWrite(location: string): Promise<boolean>;
  /** What is wrong with any server that a failover would turn to. */
  faults?(): Promise<string[]>;
  close(): void | Promise<void>;
}

export type Lister = Pick<FileSystem, "list">;

/** Hive and Spark pass over hidden names. A partition column may start with an underscore, and is data all the same. */
export const isVisible = (name: string, isDirectory: boolean): boolean =>
  !/^[_.]/.test(name) || (isDirectory && /^_(?!tmp\.)[^=]*=/.test(name));

export const byPath = (a: DataFile, b: DataFile): number => (a.path < b.path ? -1 : 1);

/** For a store that shows only files: the top directories that hold one, each as old as its newest. */
export function directoriesAmong(files: DataFile[] = []): Directory[] {
  const latest = new Map<string, number>();
  for (const { path, modified } of files) {
    const [name = "", more] = path.split("/");
    if (more) latest.set(name, Math.max(modified, latest.get(name) ?? 0));
  }
  return [...latest].map(([name, modified]) => ({ name, modified }));
}

export function totalBytes(files: DataFile[]): number {
  return files.reduce((sum, file) => sum + file.bytes, 0);
}

/** The files of several locations. One that does not exist has none. */
export async function filesIn(system: Lister, locations: string[]): Promise<DataFile[]> {
  return (await Promise.all(locations.map((location) => system.list(location)))).flatMap((files) => files ?? []);
}
