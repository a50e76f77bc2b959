// The interface between a check and whatever predicts a job's files. The check knows nothing else about engines.

import { type ShowTasks, StatementError } from "../cluster/session.js";
import { problemOf } from "../errors.js";
import type { Candidate, FixSubject } from "../fixes/subject.js";
import type { TrialOutcome, TrialResult } from "../model/measurement.js";
import type { Holdings } from "../model/table.js";
import type { JobToRun, Variant } from "../model/variant.js";
import type { Progress } from "../words.js";

export type PredictorOptions = {
  /** Forces a run on the whole input or on a sample. When it is unset, the size of the input decides. */
  method?: "whole" | "sample";
  progress: Progress;
  showTasks?: ShowTasks;
  /** Aborting this cancels the running statement. The twins are still dropped. */
  signal?: AbortSignal;
};

/** Predicts the files of all the jobs in one check. */
export interface Predictor {
  /** Is part of each scratch table's name, so that a sweep can find what a killed process left behind. */
  readonly runId: string;
  start(job: JobToRun): JobPredictor;
  /** Cleans up, and returns true only if it is certain that no scratch table or file is left. */
  close(): Promise<boolean>;
}

/** Predicts the files of one job. A failure that a user can act on is returned as an outcome, and not thrown. */
export interface JobPredictor {
  predictHead(): Promise<TrialOutcome>;
  /** Call this after `predictHead`. It may add notes to the outcome that `predictHead` returned. */
  predictBase(base: Variant): Promise<TrialOutcome>;
  /** Edits that may cure an output's small files, with the most promising first. */
  proposeFixes(subject: FixSubject): Candidate[];
  /** Predicts an edited head, on the same input as the head. Undefined if that could not be measured. */
  predictFix(fixed: Variant): Promise<FixedOutputs | undefined>;
  /** Gives the predictor for another head, such as one with a redesigned table. It is closed with this one. */
  withHead(head: Variant): FixPredictor;
  /** What an output's table holds now. Undefined if that cannot be found out. */
  holdingsOf(table: string): Promise<Holdings | undefined>;
  close(): Promise<void>;
}

export type FixPredictor = Pick<JobPredictor, "predictHead" | "proposeFixes" | "predictFix">;

export type FixedOutputs = Pick<TrialResult, "outputs" | "unknowns"> & { hasSameRows: () => Promise<boolean> };

/** The outcome of a trial that threw: `invalid` if the job itself is at fault, and `failed` otherwise. */
export function outcomeOf(error: unknown): TrialOutcome {
  const problem = problemOf(error);
  const isRefused = ["refused", "variable", "empty"].includes(problem.code);
  const isInvalid = error instanceof StatementError ? error.phase === "compile" : isRefused;
  return { status: isInvalid ? "invalid" : "failed", problem };
}
