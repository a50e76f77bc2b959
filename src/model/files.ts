import { grouped } from "../numbers.js";

/** A file, with its path below the directory that was listed. */
export type DataFile = { path: string; bytes: number; modified: number };

export type Directory = { name: string; modified: number };

export interface FileSystem {
  /**
   * The data files at any depth below a table's or partition's location, sorted by path. Hidden files are left out, as
   * Hive leaves them out, except for ACID's marker. Undefined if the directory does not exist. Throws if it cannot be listed.
   */
  list(location: string): Promise<DataFile[] | undefined>;
  directoriesIn(location: string): Promise<Directory[]>;
  /** Whether the account may write to the location. The storage is only asked: nothing is written. */
  mayWrite(location: string): Promise<boolean>;
  /** One message for each configured NameNode that does not answer properly, and so would spoil a failover. */
  faults?(): Promise<string[]>;
  close(): void | Promise<void>;
}

export type Lister = Pick<FileSystem, "list">;

/** Hive truncates a transactional table by adding a base directory that holds this file alone. It has no rows. */
const ACID_MARKER = "_metadata_acid";

export const isAcidMarker = ({ path }: DataFile): boolean => path.endsWith(`/${ACID_MARKER}`);

/** Engines skip names that start with `_` or `.`, except for a partition directory such as `_day=1`. */
export const isListed = (name: string, isDirectory: boolean): boolean =>
  !/^[_.]/.test(name) || (isDirectory ? /^_(?!tmp\.)[^=]*=/.test(name) : name === ACID_MARKER);

export const byPath = (a: DataFile, b: DataFile): number => (a.path < b.path ? -1 : 1);

/** For object stores, which have no directories: derives the top-level ones from paths, dated by their newest file. */
export function directoriesAmong(files: DataFile[] = []): Directory[] {
  const latest = new Map<string, number>();
  for (const { path, modified } of files) {
    const [name = "", more] = path.split("/");
    if (more) latest.set(name, Math.max(modified, latest.get(name) ?? 0));
  }
  return [...latest].map(([name, modified]) => ({ name, modified }));
}

export const pathsOf = (files: DataFile[]): Set<string> => new Set(files.map(({ path }) => path));

export function totalBytes(files: DataFile[]): number {
  return files.reduce((sum, file) => sum + file.bytes, 0);
}

/** The data files of several locations together. A location that does not exist adds no files. */
export async function filesIn(system: Lister, locations: string[]): Promise<DataFile[]> {
  const listings = await Promise.all(locations.map((location) => system.list(location)));
  return listings.flatMap((files = []) => files.filter((file) => !isAcidMarker(file)));
}

/** The first of these paths' directories that Tez made for one branch of a UNION ALL, if there is one. */
export const unionDirectoryIn = (paths: string[]): string | undefined =>
  paths.map((path) => /(?:^|\/)(HIVE_UNION_SUBDIR_\d+)\//.exec(path)?.[1]).find(Boolean);

/** Applies `liveAmong`, which takes paths from one partition's directory, to a listing from `depth` levels above it. */
export function liveInEachPartition(
  files: DataFile[],
  depth: number,
  liveAmong: (files: DataFile[]) => DataFile[],
): DataFile[] {
  const directoryOf = ({ path }: DataFile): string => [...path.split("/", depth), ""].join("/");
  return grouped(files, directoryOf).flatMap((own) => {
    const directory = directoryOf(own[0] as DataFile);
    const live = liveAmong(own.map((file) => ({ ...file, path: file.path.slice(directory.length) })));
    return live.map((file) => ({ ...file, path: directory + file.path }));
  });
}
