import type { Finding, Result } from "../rules/result.js";

/** A finding's harm, cause and fix as one text, for tools that show only the `message` field. */
const messageOf = ({ harm, cause, advice, fix }: Finding): string =>
  [harm, cause, fix?.summary ?? advice].filter(Boolean).join(" ");

export function jsonReport(result: Result): string {
  const jobs = result.jobs.map((job) => ({
    ...job,
    findings: job.findings.map((finding) => ({ ...finding, message: messageOf(finding) })),
  }));
  return JSON.stringify({ schemaVersion: 1, ...result, jobs }, undefined, 2);
}
