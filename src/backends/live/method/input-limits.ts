// Decides when an input is sampled, and refuses one that is too large to run or whose size is unknown.

import { CheckError } from "../../../errors.js";
import { limitSize, size } from "../../../words.js";
import type { MethodOptions } from "./method.js";

type InputLimits = Pick<MethodOptions, "sample" | "forced">;

export function unknownSize(cause: string): CheckError {
  const advice = "Have the job read a copy that is stored as files, or waive `not-checked` for it.";
  return new CheckError("unprojectable", `${cause}, so the size of the input is unknown. ${advice}`);
}

export function wantsSample(bytes: number, { forced, sample }: InputLimits): boolean {
  return bytes > 0 && (forced ? forced === "sample" : bytes > sample.wholeUpToBytes);
}

export const isCopyable = (bytes: number, sample: MethodOptions["sample"]): boolean =>
  bytes <= Math.max(sample.maxSizeBytes, sample.wholeUpToBytes);

/** Throws if an input that cannot be sampled is also too large to run whole. `why` says why it cannot be sampled. */
export function requireCopyable(bytes: number, { sample, forced }: InputLimits, why: string): void {
  if (forced === "whole" || isCopyable(bytes, sample)) return;
  const cause = `${why}, so it has to be run whole, and it reads ${size(bytes)}`;
  throw new CheckError("unprojectable", `${cause}. Give it less to read, or raise sample.maxSize on the base branch.`);
}

export function requireScannable(bytes: number, { sample }: Pick<MethodOptions, "sample">): void {
  if (bytes <= sample.maxScanBytes) return;
  const cause = `It reads ${size(bytes)}, and a check may scan ${limitSize(sample.maxScanBytes)}`;
  const advice = "Give it fewer partitions to read, or raise sample.maxScan on the base branch.";
  throw new CheckError("unprojectable", `${cause}. ${advice}`);
}
