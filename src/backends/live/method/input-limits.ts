// When an input is sampled, and when it is too large or too uncertain to be run at all.

import { CheckError } from "../../../errors.js";
import { limitSize, size } from "../../../words.js";
import type { MethodOptions } from "./method.js";
export function unknownSize(cause: string): CheckError {
  const advice = "Have the job read a copy that is stored as files, or waive `not-checked` for it.";
  return new CheckError("unprojectable", `${cause}, so the size of the input is unknown. ${advice}`);
}

export function wantsSample(bytes: number, { forced, sample }: Pick<MethodOptions, "forced" | "sample">): boolean {
  return bytes > 0 && (forced ? forced === "sample" : bytes > sample.wholeUpToBytes);
}

export const isCopyable = (bytes: number, sample: MethodOptions["sample"]): boolean =>
  bytes <= Math.max(sample.maxSizeBytes, sample.wholeUpToBytes);

/** For input that no sample can stand for. `why` starts a sentence. */
export function requireCopyable(
  bytes: number,
  { sample, forced }: Pick<MethodOptions, "sample" | "forced">,
  why: string,
): void {
  if (forced === "whole" || isCopyable(bytes, sample)) return;
  const cause = `${why}, so it has to be run whole, and it reads ${size(bytes)}`;
  throw new CheckError("unprojectable", `${cause}. Give it less to read, or raise sample.maxSize on the base branch.`);
}

export function requireScannable(bytes: number, { sample }: Pick<MethodOptions, "sample">): void {
  if (bytes <= sample.maxScanBytes) return;
  const cause = `It reads ${size(bytes)}, and a check may scan ${limitSize(sample.maxScanBytes)}`;
  throw new CheckError(
    "unprojectable",
    `${cause}. Give it fewer partitions to read, or raise sample.maxScan on the base branch.`,
  );
}
