import { type DataFile, isAcidMarker } from "../../../model/files.js";

type AcidDirectory = { kind: string; from: number; to: number; statement?: string; visibleAt: number };

const DIRECTORY = /^(base|delta|delete_delta)_(\d+)(?:_(\d+))?(?:_(\d+))?(?:_v(\d+))?$/;

function acidDirectory(path: string): AcidDirectory | undefined {
  const [, kind, first, last, statement, visibleAt = 0] = DIRECTORY.exec(path.split("/")[0] ?? "") ?? [];
  if (!kind) return undefined;
  const from = kind === "base" ? 0 : Number(first);
  return { kind, from, to: Number(last ?? first), statement, visibleAt: Number(visibleAt) };
}

/** Whether `later` supersedes `earlier`. Superseded directories stay on disk until Hive's cleaner removes them. */
function replaces(later: AcidDirectory, earlier: AcidDirectory): boolean {
  if (later.from > earlier.from || later.to < earlier.to) return false;
  if (later.kind === "base")
    return earlier.kind !== "base" || later.to > earlier.to || later.visibleAt > earlier.visibleAt;
  const isWider = later.from < earlier.from || later.to > earlier.to;
  return earlier.kind !== "base" && (isWider || (later.statement === undefined && earlier.statement !== undefined));
}

/** Of all files in one partition of a transactional table, the ones that a query would still read. */
export function liveFiles(files: DataFile[]): DataFile[] {
  const layers = new Map(files.map(({ path }) => [path.split("/")[0], acidDirectory(path)]));
  // Only a directory with no statement id can supersede another, so thousands of deltas need no pairwise comparison.
  const wide = [...layers.values()].flatMap((layer) => (layer && layer.statement === undefined ? layer : []));
  return files.filter((file) => {
    const layer = layers.get(file.path.split("/")[0]);
    if (isAcidMarker(file) || file.path.endsWith("_flush_length")) return false;
    return layer ? !wide.some((other) => replaces(other, layer)) : !wide.some(({ kind }) => kind === "base");
  });
}

/** A major compaction leaves one file for each bucket or task number that occurs in the files' names. */
export function filesAfterCompaction(files: DataFile[]): number {
  const writers = files.map(({ path }) => Number(/(?:^|\/)(?:bucket_)?(\d+)[^/]*$/.exec(path)?.[1]));
  return new Set(writers).size;
}
