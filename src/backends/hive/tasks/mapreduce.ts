import { numberOf, type Settings } from "../../../model/settings.js";
import { BYTES_PER_REDUCER, type ExecutionEngine, FORMATS, scaled, splitsOf, WHOLE_FILES } from "./engine.js";

const MAX_SIZE = "mapreduce.input.fileinputformat.split.maxsize";
const MIN_SIZE = "mapreduce.input.fileinputformat.split.minsize";

export const mapReduce: ExecutionEngine = {
  name: "MapReduce",
  onProductionQueue: () => ({}),
  piecesOf: ({ files }) => files.map(({ bytes }) => bytes),
  mappers: countSplits,
  fewestMappers: countSplits,
  mapperForEachFile: { "hive.input.format": `${FORMATS}.HiveInputFormat`, ...WHOLE_FILES, [MAX_SIZE]: 2 ** 40 },
  otherWaysToSplit: ({ isUncombined }) => (isUncombined ? [WHOLE_FILES] : []),
  mapperForEach: (bytes) => ({
    "hive.input.format": `${FORMATS}.CombineHiveInputFormat`,
    [MIN_SIZE]: 1,
    [`${MIN_SIZE}.per.node`]: 1,
    [`${MIN_SIZE}.per.rack`]: 1,
    [MAX_SIZE]: Math.ceil(bytes),
  }),
  // MapReduce derives its reducer count from its input's bytes, so the bytes per reducer shrink with the sample.
  reducersAsInProduction: ({ tableShare, rowShare }, settings) =>
    scaled(settings, BYTES_PER_REDUCER, tableShare ?? rowShare),
};

function countSplits(sizes: number[], settings: Settings): number {
  const splits = splitsOf(sizes, settings);
  return settings["hive.input.format"]?.includes("Combine")
    ? combineSplits(splits, numberOf(settings, MAX_SIZE)).length
    : splits.length;
}

/** Follows CombineFileInputFormat: large files are cut up, and a split takes pieces until it reaches `size`. */
export function combineSplits(sizes: number[], size: number): number[][] {
  const pieces = sizes.flatMap((bytes) => {
    const whole = Math.max(0, Math.ceil(bytes / size) - 2);
    const rest = bytes - whole * size;
    return [...Array<number>(whole).fill(size), ...(rest > size ? [rest / 2, rest / 2] : [rest])];
  });
  const splits: number[][] = [];
  let filled = Infinity;
  for (const piece of pieces) {
    if (filled >= size) {
      splits.push([]);
      filled = 0;
    }
    splits.at(-1)?.push(piece);
    filled += piece;
  }
  return splits;
}
