import type { DataFile } from "../../../model/files.js";
import { numberOf, type Overrides, type Settings } from "../../../model/settings.js";
import type { WriterStage } from "../plan/writers.js";

/** One writing stage as production's query plan has it, and as the trial's has it. */
export type StagePair = {
  production: WriterStage;
  trial: WriterStage;
  /** The trial's share of the bytes in the tables that the stage reads, if it reads tables. */
  tableShare?: number;
  /** The trial's share of the rows that reach the stage. */
  rowShare: number;
};

/** `isUncombined`: Hive never combines the writing mappers' input files. `hasFullAcid`: some input is full ACID. */
export type InputTraits = { isUncombined: boolean; hasFullAcid: boolean };

/** The files that a statement reads of one table, and the Hadoop input format that reads them. */
export type StoredFiles = { files: DataFile[]; inputFormat: string };

/** What differs between Hive's execution engines: how many tasks they start, and how that is controlled. */
export type ExecutionEngine = {
  name: string;
  /** Settings that give the mapper count of production's queue, whichever queue the check runs in. */
  onProductionQueue(settings: Settings, inputBytes: number, slots?: number): Overrides;
  /** The sizes of the pieces that the engine cuts the files into, before it groups the pieces into mappers. */
  piecesOf(stored: StoredFiles, settings: Settings): number[];
  /** The number of mappers that would read files of these sizes, in a queue with free capacity. */
  mappers(sizes: number[], settings: Settings): number;
  /** The number of mappers that would read files of these sizes, in a queue that is full. */
  fewestMappers(sizes: number[], settings: Settings): number;
  mapperForEachFile: Overrides;
  /** Substitutes for `mapperForEachFile` that Hive's default whitelist allows, the best first. */
  otherWaysToSplit(traits: InputTraits): Overrides[];
  /** Settings that give each mapper about this many bytes. */
  mapperForEach(bytes: number): Overrides;
  reducersAsInProduction(stage: StagePair, settings: Settings): Overrides;
};

export const FORMATS = "org.apache.hadoop.hive.ql.io";
/** Keeps each file in one split. A huge minimum size does so for text and Parquet, and the BI strategy for ORC. */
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

/** Cuts each file into equal splits of about one HDFS block. An empty file has no split. */
export function splitsOf(sizes: number[], settings: Settings): number[] {
  const block = blockSize(settings);
  return sizes.flatMap((size) => {
    const count = Math.max(1, Math.round(size / block));
    return size > 0 ? Array<number>(count).fill(size / count) : [];
  });
}
