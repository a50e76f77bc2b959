import { isOn, numberOf, type Overrides, type Settings } from "../../../model/settings.js";
import { total } from "../../../numbers.js";
import {
  BYTES_PER_REDUCER,
  blockSize,
  type ExecutionEngine,
  FORMATS,
  reducersFor,
  type StagePair,
  type StoredFiles,
  scaled,
  splitsOf,
  WHOLE_FILES,
} from "./engine.js";

const [MIN_SIZE, MAX_SIZE, WAVES] = ["tez.grouping.min-size", "tez.grouping.max-size", "tez.grouping.split-waves"];
/** Tez aims at free slots times waves mappers. With this many waves, only the grouping sizes limit the count. */
const ENDLESS_WAVES = 10_000;
const DEFAULT_WAVES = 1.7;

const CUT_ANYWHERE = /\.(?:Text|SequenceFile|RCFile|AvroContainer)InputFormat$/;
const READ_FROM_THE_START = /\.(?:gz|deflate|snappy|lz4|lzo|zst)$/;
/** Bounds the pieces of one file, since a job may set a grouping size as small as one byte. */
const MOST_PIECES = 10_000;

const groupsOf = (bytes: number): Overrides => ({
  [MIN_SIZE]: Math.ceil(bytes),
  [MAX_SIZE]: Math.ceil(bytes),
  "tez.grouping.split-count": 0,
  ...WHOLE_FILES,
});

/** Another input format stops Tez from grouping splits. Dynamic partition pruning needs the default format. */
const ungrouped = (format: string): Overrides => ({
  ...WHOLE_FILES,
  "hive.tez.input.format": `${FORMATS}.${format}HiveInputFormat`,
  "hive.tez.dynamic.partition.pruning": false,
});

export const tez: ExecutionEngine = {
  name: "Tez",
  onProductionQueue(settings, inputBytes, slots) {
    if (!slots) return { [WAVES]: ENDLESS_WAVES };
    const waves = numberOf(settings, WAVES);
    const share = inputBytes / (slots * (waves === ENDLESS_WAVES ? DEFAULT_WAVES : waves));
    const size = Math.ceil(Math.min(Math.max(share, numberOf(settings, MIN_SIZE)), numberOf(settings, MAX_SIZE)));
    return { [WAVES]: ENDLESS_WAVES, [MIN_SIZE]: size, [MAX_SIZE]: size };
  },
  piecesOf,
  mappers: (sizes, settings) => countGroups(sizes, settings, MIN_SIZE),
  fewestMappers: (sizes, settings) => countGroups(sizes, settings, MAX_SIZE),
  mapperForEachFile: groupsOf(1),
  // BucketizedHiveInputFormat gives any file its own mapper, but cannot read a full ACID table.
  otherWaysToSplit: ({ isUncombined, hasFullAcid }) => [
    ...(isUncombined ? [ungrouped("Combine")] : []),
    ...(hasFullAcid ? [] : [ungrouped("Bucketized")]),
  ],
  mapperForEach: groupsOf,
  reducersAsInProduction,
};

/** Follows HiveSplitGenerator. ORC and Parquet stay whole, since a piece with no stripe's start yields no rows. */
function piecesOf({ files, inputFormat }: StoredFiles, settings: Settings): number[] {
  const least = numberOf(settings, "mapreduce.input.fileinputformat.split.minsize");
  const piece = least > 1 ? least : Math.min(blockSize(settings) / 2, numberOf(settings, MIN_SIZE));
  return files.flatMap(({ path, bytes }) => {
    if (!CUT_ANYWHERE.test(inputFormat) || READ_FROM_THE_START.test(path)) return [bytes];
    // Hadoop lets a file's last piece be up to a tenth larger than the others.
    const full = Math.min(MOST_PIECES, Math.max(0, Math.ceil(bytes / piece - 1.1)));
    return [...Array<number>(full).fill(piece), bytes - full * piece];
  });
}

/** Follows TezSplitGrouper: a group takes splits, the largest first, until the next would exceed an even share. */
function countGroups(sizes: number[], settings: Settings, sizeKey: string): number {
  const splits = splitsOf(sizes, settings).sort((a, b) => b - a);
  const bytes = total(splits);
  const wanted = numberOf(settings, "tez.grouping.split-count") || Math.floor(bytes / numberOf(settings, sizeKey)) + 1;
  if (wanted >= splits.length) return splits.length;
  let [groups, filled] = [0, Infinity];
  for (const size of splits) {
    if (filled + size > bytes / wanted) [groups, filled] = [groups + 1, 0];
    filled += size;
  }
  return groups;
}

/** Tez plans reducers by the optimizer's estimate, and may then use fewer, by the bytes actually shuffled. */
function reducersAsInProduction({ production, trial, rowShare }: StagePair, settings: Settings): Overrides {
  const estimateShare = trial.shuffledBytes / production.shuffledBytes || 1;
  const planned = reducersFor(production.shuffledBytes, settings);
  const [least = 0, most = 0] = ["min", "max"].map(
    (end) => planned * numberOf(settings, `hive.tez.${end}.partition.factor`),
  );
  const shrinks = production.mayShrink && isOn(settings, "hive.tez.auto.reducer.parallelism") && least >= 1;
  if (!shrinks || numberOf(settings, "mapreduce.job.reduces") > 0)
    return scaled(settings, BYTES_PER_REDUCER, estimateShare);

  // Scaling the bytes per reducer down to the sample inflates the planned count, so the two partition factors are set
  // to bring the lowest and highest counts back to production's.
  const inflated = Math.ceil(trial.shuffledBytes / (numberOf(settings, BYTES_PER_REDUCER) * rowShare));
  const factor = (count: number): string =>
    ((Math.floor(Math.min(count, numberOf(settings, "hive.exec.reducers.max"))) + 0.5) / inflated).toFixed(12);
  return {
    ...scaled(settings, BYTES_PER_REDUCER, rowShare),
    "hive.exec.reducers.max": Math.max(inflated, Math.ceil(most)),
    "hive.tez.min.partition.factor": factor(least),
    "hive.tez.max.partition.factor": factor(most),
  };
}
