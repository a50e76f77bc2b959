import { parse } from "unbash";
import type { JobSource } from "../job-source.js";
import type { ScriptBuilder } from "../script-builder.js";
import type { Call } from "./client.js";
import { findNamedFile } from "./named-file.js";
import { pathsThrough } from "./optional-calls.js";
import { findCalls } from "./walk.js";

const SHEBANG = /^#!.*\b(?:ba|k|z|da)?sh\b/;
/** A line such as `hive <<EOF`, which gives away a wrapper that is kept in a `.sql` file with no `#!` line. */
const HERE_DOCUMENT = /^(?:\/\S{0,200}\/)?(?:hive|beeline)\b.{0,500}<</m;
const MAX_LISTED = 100;

/** A shell script that calls hive, beeline or spark-sql. Each call is one session. */
export const shellWrapper: JobSource = {
  extensions: ["sh", "bash", "ksh"],
  recognises: (path, text) => /\.(?:sh|bash|ksh)$/i.test(path) || SHEBANG.test(text()) || HERE_DOCUMENT.test(text()),
  read(script) {
    const calls = callsOf(script);
    for (const call of calls) readCall(call, script);
    const { paths, problems } = pathsThrough(calls, script.sessions);
    script.problems.push(...problems);
    const launchSettings = calls.flatMap((call) => call.launchSettings);
    script.launch = { clients: calls.map((call) => call.client), launchSettings, ...(paths && { paths }) };
  },
  findFiles(script) {
    for (const input of callsOf(script).flatMap((call) => call.inputs))
      if ("path" in input) findNamedFile(input, script.inputs, 0);
    return true;
  },
  fingerprint(text) {
    const tree = parse(text);
    if (tree.errors?.length) return text;
    return JSON.stringify(tree, (key, value) => (/^pos$|^end$|Pos$|End$/.test(key) ? undefined : value));
  },
};

function callsOf(script: ScriptBuilder): Call[] {
  const { calls, missing, problems, unreadFiles } = findCalls(script.job, script.inputs.vars);
  script.addMissing(missing);
  script.problems.push(...problems.slice(0, MAX_LISTED));
  // These files are not parsed. Asking for them records them as dependencies of the job.
  for (const path of [...unreadFiles].slice(0, MAX_LISTED)) findNamedFile({ path }, script.inputs, 0);
  return calls;
}

function readCall(call: Call, script: ScriptBuilder): void {
  const reader = script.startSession(call);
  for (const input of call.inputs) {
    const found = "sql" in input ? input : findNamedFile(input, script.inputs, call.line);
    if ("sql" in found) script.add(reader.read(found.sql, script.job));
    else if ("missing" in found) script.addMissing(found.missing);
    else if ("problem" in found) script.problems.push(found.problem);
    else {
      const document = script.open(found.file);
      script.add(reader.read(document.code, { ...document, namedOn: call.line }));
    }
  }
}
