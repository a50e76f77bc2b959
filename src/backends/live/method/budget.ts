import { CheckError } from "../../../errors.js";
import type { MeasuredOutput, PartitionFiles, Summary } from "../../../model/measurement.js";
import { number } from "../../../words.js";
import type { Execution } from "./method.js";

const MOST_FILES = 20_000;
/** Stops a trial at a budget. Each caller that it passes adds what it knows of the files that production would write. */
export class PastBudget extends CheckError {
  /** The least that the stopped statement writes to its one target, if that was counted. */
  atLeast?: PartitionFiles[];
  /** The least that the whole job leaves. */
  outputs: MeasuredOutput[] = [];
  summary?: Summary;

  constructor(reason: string) {
    super("unprojectable", reason);
  }
}

export class TooManyFiles extends PastBudget {
  constructor(atLeast?: PartitionFiles[]) {
    const advice = "Have fewer tasks write each partition, or use a coarser key.";
    super(`The trial was stopped, since it could write over ${number(MOST_FILES)} files. ${advice}`);
    this.atLeast = atLeast;
  }
}

export class TooManyKeys extends PastBudget {}

/** Finds the least that a statement would write, without writing that many files. */
export type Count = () => Promise<PartitionFiles[] | undefined>;

/** Keeps a trial from causing the harm that it looks for. */
export class FileBudget {
  private spent = 0;

  get left(): number {
    return MOST_FILES - this.spent;
  }

  charge(execution: Execution): Execution {
    for (const { partitions } of execution.written.values())
      for (const { files } of partitions) this.spent += files.length;
    return execution;
  }
}
