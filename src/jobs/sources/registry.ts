import type { JobSource } from "./job-source.js";
import { plainSql } from "./plain-sql.js";
import { shellWrapper } from "./shell/wrapper.js";

/** Every kind of job file. The first that recognises a file reads it. */
export const JOB_SOURCES: JobSource[] = [shellWrapper, plainSql];

export const recognise = (path: string, text: () => string): JobSource | undefined =>
  JOB_SOURCES.find((source) => source.recognises(path, text));

/** A file that the config lists as a job is read as plain SQL if no kind recognises it. */
export const jobSourceOf = (path: string, text: () => string): JobSource => recognise(path, text) ?? plainSql;

export function hasJobExtension(path: string): boolean {
  const name = path.toLowerCase().replace(/\.(?:j2|jinja2?)$/, "");
  return JOB_SOURCES.some(({ extensions }) => extensions.some((extension) => name.endsWith(`.${extension}`)));
}
