import { readScript } from "../../src/jobs/sources/read-script.js";
import { noAllowances } from "../../src/sql/allow/allowances.js";

export const fileOf = (path, content) => ({ path, bytes: Buffer.from(content) });

export const defaults = {
  settings: {},
  vars: {},
  varsFiles: [],
  replace: {},
  database: "default",
  allow: noAllowances,
};

/** Reads a job. `files` are the other files of its repository, and `allow` adds to the allow-lists. */
export function read(content, { path = "job.hql", files = {}, allow = {}, ...inputs } = {}) {
  return readScript({
    ...defaults,
    ...inputs,
    file: fileOf(path, content),
    allow: { ...noAllowances, ...allow },
    readFile: (name) => (name in files ? fileOf(name, files[name]) : undefined),
  });
}

/** The statements of a job that has to be runnable. */
export function statementsOf(content, inputs = {}) {
  const { sessions, problems } = read(content, inputs);
  if (problems.length > 0) throw new Error(problems[0].reason);
  return sessions.flat();
}

/** What Hive would be sent, each statement on one line. */
export const sent = (content, inputs = {}) =>
  statementsOf(content, inputs).map(({ text }) => text.replace(/\s+/g, " "));

export const reasonsOf = (content, inputs = {}) => read(content, inputs).problems.map(({ reason }) => reason);
