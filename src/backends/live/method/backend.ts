import type { Candidate, FixSubject } from "../../../fixes/subject.js";
import type { Summary } from "../../../model/measurement.js";
import type { Program } from "../../../model/script.js";
import type { TableName } from "../../../model/statement.js";
import type { Variant } from "../../../model/variant.js";
import type { Method, MethodOptions } from "./method.js";
/** The part of an engine that runs trials. Its dialect is apart, so that commands which only connect do not load this. */
export type Backend = {
  /** A new method for one trial of these programs. */
  methodFor(programs: Program[], variant: Variant, options: MethodOptions): Promise<TrialMethod>;
  /** Whether a whole run that ended in this error may go through on a sample. */
  sampleMayHelp(error: unknown): boolean;
  proposeFixes(subject: FixSubject): Candidate[];
  /** Scratch tables that its trials share, and that go when the check ends. */
  sharedTables(): TableName[];
};

/** `scanned` is the bytes of production's tables that the job has read so far. */
export type TrialMethod = Method & { readonly scanned: number; summary(): Summary };
