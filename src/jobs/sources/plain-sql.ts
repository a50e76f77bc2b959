import { isCode, tokensOf } from "../../sql/lexer.js";
import { significantTokens, splitStatements } from "../../sql/split.js";
import type { JobSource } from "./job-source.js";
import { isTemplate, JINJA_BLOCK } from "./template/detect.js";

/** `source FILE` and `!command` are refused in a check, but in production they can run another file. */
const RUNS_A_FILE = /(?:^|;)[ \t]*(?:source\s|!)/im;

/** An unpaired quote on a Jinja line would mislead the SQL lexer into taking code for a comment or a string. */
const hasOddQuoteInTag = (line: string): boolean => JINJA_BLOCK.test(line) && line.split(/['"`]/).length % 2 === 0;

export const plainSql: JobSource = {
  extensions: ["hql", "sql", "q", "hive"],
  recognises: (path) => /\.(?:[hs]ql|q)$/i.test(path),
  read: (script) => script.add(script.startSession().read(script.job.code, script.job)),
  findFiles: ({ job }) => RUNS_A_FILE.test(job.code.text),
  fingerprint(text) {
    if (isTemplate(text) && text.split("\n").some(hasOddQuoteInTag)) return text;
    return JSON.stringify(splitStatements(text).map((statement) => significantTokens(statement.text)));
  },
  searchableText: (text) =>
    Array.from(tokensOf(text), (token) => (isCode(token) && token.kind !== "string" ? token.text : " ")).join(""),
};
