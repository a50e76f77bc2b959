/** What joins the files that runs leave in a partition. It starts after so many `runs`, or so many `files`. */
export type Compaction = {
  /** Words to follow "tidied by". */
  by: string;
  runs?: number;
  files?: number;
  /** The size that it aims at. Without one, it leaves a file for each writer. */
  fileBytes?: number;
  /** What a file takes up without any rows. */
  fixedBytes?: number;
};

/** A table's compaction or, if it has none, a sentence that names the one that would help. */
export type Maintenance = Compaction | { lacking: string };

/** A writer starts another file when one has so many rows or bytes. */
export type FileLimit = { rows?: number; bytes?: number; fixedBytes?: number };
