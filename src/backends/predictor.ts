// The seam behind which a job's files are predicted. The check knows no more of a backend than this.
import type { Candidate, FixSubject } from "../fixes/subject.js";
import type { MeasuredOutput, TrialOutcome } from "../model/measurement.js";
import type { JobToRun, Variant } from "../model/variant.js";

export type PredictorOptions = {
  /** Forces a method. Without it, the size of the input decides. */
  method?: "whole" | "sample";
  progress: (message: string) => void;
  /** Cancels the running statement; twins are still dropped. */
  signal?: AbortSignal;
};

/** Serves all the jobs of one check. */
export interface Predictor {
  /** Names what it leaves behind if its process is killed. */
  readonly runId: string;
  start(job: JobToRun): JobPredictor;
  /** True if it is sure to have left nothing behind. */
  close(): Promise<boolean>;
}

/** Serves one job. Whatever a user can mend is an outcome, and not an error. */
export interface JobPredictor {
  predictHead(): Promise<TrialOutcome>;
  /** It may add notes to the head's outcome. */
  predictBase(base: Variant): Promise<TrialOutcome>;
  /** What may cure an output's small files, the likeliest first. */
  proposeFixes(subject: FixSubject): Candidate[];
  /** Predicts an edited head, on the same input as the head. Undefined if that could not be measured. */
  predictFix(fixed: Variant): Promise<FixedOutputs | undefined>;
  close(): Promise<void>;
}

export type FixedOutputs = { outputs: MeasuredOutput[]; hasSameRows: () => Promise<boolean> };
