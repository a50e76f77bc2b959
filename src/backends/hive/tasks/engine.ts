import type { DataFile } from "../../../model/files.js";
import { numberOf, type Overrides, type Settings } from "../../../model/settings.js";
import type { WriterStage } from "../plan/writers.js";

/** How a trial's input compares with production's, for one stage. */
export type StagePair = {
  production: WriterStage;
  trial: WriterStage;
  /** The trial's share of the bytes in the tables that the stage reads, if it reads tables. */
  tableShare?: number;
  /** The trial's share of the rows that reach the stage. */
  rowShare: number;
};

/** What a statement reads. `isUncombined`: Hive keeps apart the files whose mappers write the output. */
export type InputTraits = { isUncombined: boolean; hasFullAcid: boolean };

/** The files that a statement reads of one table, and the class that reads them. */
export type StoredFiles = { files: DataFile[]; inputFormat: string };

/** What differs between Hive's execution engines: how many tasks they start, and how that is controlled. */
export type ExecutionEngine = {
  name: string;
  /** Makes mapper counts those of production's queue, whichever queue the check runs in. */
  onProductionQueue(settings: Settings, inputBytes: number, slots?: number): Overrides;
  /** The sizes that mappers are counted by, since an engine may cut a file up before it gathers the pieces. */
  piecesOf(stored: StoredFiles, settings: Settings): number[];
  /** The mappers that would read files of these sizes. */
  mappers(sizes: number[], settings: Settings): number;
  /** The same in a queue with no room. */
  fewestMappers(sizes: number[], settings: Settings): number;
  mapperForEachFile: Overrides;
  /** The same with what Hive's default whitelist allows, the best first. */
  otherWaysToSplit(traits: InputTraits): Overrides[];
  /** Gives each mapper about this many bytes. */
  mapperForEach(bytes: number): Overrides;
  reducersAsInProduction(stage: StagePair, settings: Settings): Overrides;
};

export const FORMATS = "org.apache.hadoop.hive.ql.io";
/** Hive would cut a text or Parquet file finely, and ORC's other strategy weighs a file by its uncompressed columns. */
export const WHOLE_FILES: Overrides = {
  "mapreduce.input.fileinputformat.split.minsize": 2 ** 40,
  "hive.exec.orc.split.strategy": "BI",
};
export const BYTES_PER_REDUCER = "hive.exec.reducers.bytes.per.reducer";

export function reducersFor(bytes: number, settings: Settings): number {
  const fixed = numberOf(settings, "mapreduce.job.reduces");
  const needed = Math.max(1, Math.ceil(bytes / numberOf(settings, BYTES_PER_REDUCER)));
  return fixed > 0 ? fixed : Math.min(needed, numberOf(settings, "hive.exec.reducers.max"));
}

export function scaled(settings: Settings, key: string, share: number): Overrides {
  return { [key]: Math.max(1, Math.round(numberOf(settings, key) * share)) };
}

export const blockSize = (settings: Settings): number => numberOf(settings, "dfs.blocksize") || 2 ** 27;

/** A file is read in splits of one block. */
export function splitsOf(sizes: number[], settings: Settings): number[] {
  const block = blockSize(settings);
  return sizes.flatMap((size) => {
    const count = Math.max(1, Math.round(size / block));
    return size > 0 ? Array<number>(count).fill(size / count) : [];
  });
}
