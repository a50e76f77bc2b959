// The tuned constants of sampling and projection. Each group's comment gives its origin: derived, set on the tuning
// jobs of `bench:accuracy`, or chosen by judgement, which means that no measurement of it is on record.

/** Corrections to the file sizes that a stratified sample gives. Set on the tuning jobs. */
export const COMPRESSION = {
  fullSizeFactor: 0.93, // Production's ids are denser and its dictionaries fuller, so its files compress better.
  relativeError: 0.17, // The part of a range that allows for compression which a sample cannot show.
  sequenceColumns: 2.5, // The range allows for this many columns of rising ids or times, whose gaps only a sample pays for.
  bytesOfTotals: 4, // The range allows this many more bytes a row for counts and sums, where a sample's are partial.
  narrowShare: 0.5, // Those two apply only where they come to this share of the bytes. Wider rows keep `relativeError`.
};

/** Derived: with 5 units for each writer, a given writer gets no unit with probability e^-5, which is under 1%. */
export const UNITS_PER_WRITER = 5;

/** How large a stratified sample is. A unit is a row, or a group of rows that must stay whole. Chosen by judgement. */
export const SAMPLE_SIZE = {
  minUnits: 100, // The fewest units that are kept of a stratum, however few writers there are.
  generousMultiples: [8, 4, 2], // These multiples of the fewest units are tried first, the largest first.
  wantedShare: 0.04, // A multiple is taken only if the sample stays within this share of the rows.
  uniformMultiple: 4, // With one rate for all strata, the largest stratum keeps this multiple of the fewest units.
  floorRate: 0.02, // The lowest sampling rate, so that large strata show how well a large file compresses.
  floorRows: 125_000, // On a large source, the lowest rate falls until it keeps only this many rows.
  rowsPerGroup: 12, // The rows that are kept of each group, for a job that only counts or sums groups.
  rowsPerJoinedGroup: 100, // More rows are kept of each group if a join may drop most of them.
  maxShareInWholeGroups: 0.1, // If whole groups keep over this share of the rows, some rows of each group are tried.
  wantedFiles: 2000, // Strata are left out, where that is allowed, until the trial writes no more files than this.
  alwaysSampled: 8, // Up to this many of the largest strata are never left out.
  largeSourceShare: 1 / 20, // A source under this share of the largest source's bytes is read whole.
  boost: 8, // A sample that proves too small is drawn again, this many times as large.
};

/** When a sample may come from only the first rows of each mapper. Chosen by judgement. */
export const FIRST_ROWS = {
  shares: [0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1], // The shares of a mapper's rows that may be read.
  leastBytes: 2 ** 26, // A smaller input is read in less time than the query that checks the first rows takes.
  leastCopiedWidth: 0.9, // The job must copy this share of a row unchanged, by the widths of the columns' types.
  leastFileBytes: 10_000, // The miniature's files must be expected to average at least this size.
  plannedFiles: 0.95, // Enough rows are read to show this share of the files that evenly spread keys would give.
  seenFiles: 0.92, // The rows are rejected if they show less than this share of those files.
  deviations: 4, // Or if one key is in fewer mappers than that share of those expected, by this many standard deviations.
  misplacedRows: 0.15, // They are rejected if their keys' counts differ from those expected by over this share in all.
  widthError: 1.2, // They are rejected if their bytes are not within this ratio of the source's average row.
};

/** When a hash of some columns is fine enough to sample single rows by, as shares of the rows. Chosen by judgement. */
export const ROW_HASH = { leastDistinct: 0.7, mostInClumps: 0.003 };

/** How a stratified sample is extrapolated, and when it is distrusted. Chosen by judgement. */
export const STRATIFIED = {
  enoughRows: 20, // With this many sampled rows, a partition's own files are trusted to show its writers.
  enoughRowsInAll: 200, // A sample that writes fewer rows than this to its sampled-down partitions is too small.
  maxSparseShare: 1 / 4, // A sample is too small if over this share of its partitions have too few rows.
  maxUnexpectedShare: 0.1, // The key was traced wrongly if over this share of the partitions match no stratum.
  filledFileRows: 3, // A partition whose files average this many rows bounds the writers of every partition.
  partialAggregateGrowth: 1.25, // Production's counts and sums have more digits than those over a few rows of a group.
  addedFilesError: 0.5, // The relative error of the files that the occupancy estimate adds to those observed.
  observedFilesError: 0.02, // The further relative error of the file count of a partition that the trial wrote.
  imputedFilesError: 0.05, // The further relative error of the file count of a partition modelled on another.
};

/** How far a trial's task counts may lie from production's, as ratios. Chosen by judgement. */
export const TASK_COUNT = {
  minAgreement: 0.7, // Two mapper counts agree if the smaller is at least this share of the larger.
  reducerError: 1.2, // The range of a reducer count that the engine derives from the bytes actually shuffled.
  mapperError: 1.15, // The range of a mapper count that is calculated from file sizes, and not observed.
  inflationError: 1.5, // The range of the uncompressed size of ORC columns, as estimated from their types.
  assumedHosts: 200, // On MapReduce, a calculated count adds a mapper for each of up to this many hosts.
  mostCopyMappers: 5000, // A miniature has a file for each mapper. Above this many, each file stands for several.
};

/** How near a prediction of the base must be to the files that production holds. Chosen by judgement. */
export const PRODUCTION_MATCH = {
  files: 0.2, // The two agree if their file counts differ by at most this share,
  bytes: 0.35, // and their bytes by at most this share.
  closeFiles: 0.1, // With a larger difference in files, another number of slots is tried.
  mostAddedByHosts: 1.4, // Grouping host by host is taken to explain up to this multiple of the calculated mappers.
};

/** How a uniform sample, which has one rate for all rows, is drawn and extrapolated. Chosen by judgement. */
export const UNIFORM = {
  rates: [0.1, 0.03], // The first of these sampling rates that keeps at most `wantedBytes` is taken.
  lowestRate: 0.01, // The sampling rate for input so large that none of `rates` will do.
  wantedBytes: 2 ** 30,
  boost: 4, // A sample that misses too many partitions is drawn again at this multiple of its rate.
  largeSourceShare: 0.02, // A source under this share of the largest source's bytes is read whole.
  minUnits: 1000, // A source is sampled by a key only if the key has at least this many values.
  maxUnitShare: 0.02, // A source is sampled by a key only if no value has over this share of the rows.
  probedRows: 100_000, // The two tests above look at this many of the source's first rows.
  minRows: 2000, // A statement whose sample writes fewer rows than this is run whole.
  maxUnseenShare: 0.05, // The most partitions that a sample may be estimated to miss, as a share of those it wrote.
  enoughRows: 8, // With this many sampled rows, a partition's own files are trusted to show its writers.
  headerMattersUnder: 100_000, // If the sample's files average fewer bytes, the size of their header is measured.
  bytesError: 1.3, // The range of a file's size, as a ratio, before sampling error is added.
  shuffleError: 1.25, // The range of the number of writers after a shuffle, as a ratio.
};

/** A fix keeps files under this share of `maxFileSize`, since a projection can be a little low. Chosen by judgement. */
export const HEADROOM = 0.8;

/** How rows are made up from a profile. Chosen by judgement, for the time that they take on two cores. */
export const MADE_UP = {
  leastRows: 60_000, // A smaller miniature is enlarged to this many rows, if its source has them.
  mostRows: 250_000, // A larger one is thinned to this many.
  mostValues: 3_000_000, // And a wide one further, to this many values in all.
  mostTasks: 64, // Above this many, each mapper or reducer of a trial stands for several of production's.
  mostKeys: 20_000, // Further values of a partition key are left out, which is more than any limit allows.
  rowsOfGroup: 1000, // The most rows of one group that a filter or a list needs whole.
  mostMatches: 50, // The most rows that a join finds for one key.
  candidates: 12_000, // The rows on which conditions and key expressions are tried.
  dependence: 0.8, // Columns depend on each other if they have under this share of the combinations that chance gives.
  bytesError: 1.15, // Made-up values may compress this much better or worse than a sample's would.
};
