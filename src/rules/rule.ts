import type { Limits, RuleName } from "../config/schema.js";
import type { Partition } from "./partition.js";

/** `count` measures the fault, to compare base and head. It is set even if the rule is not `broken`. */
export type Assessment = { broken: boolean; count: number; culprits: Partition[] };

export type Rule = {
  name: RuleName;
  /** Set for a rule whose findings only warn, and never fail a job. */
  warns?: true;
  /** When the base is assessed, `head` is passed so that partitions just under the limit in the base also count. */
  assess: (partitions: Partition[], limits: Limits, head?: Assessment) => Assessment;
  /** One sentence for the report that says how the rule is broken. */
  describe: (assessment: Assessment, limits: Limits) => string;
};
