import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import type { SourceFile } from "../model/script.js";
import type { Settings } from "../model/settings.js";
import type { Edit } from "../sql/mapped-text.js";
import type { Candidate } from "./subject.js";

/** Turns a candidate into edits of the file's text. With `restoreTo`, SETs after the statement undo its settings. */
export function editsOf(candidate: Candidate, text: string, span: Omit<Edit, "text">, restoreTo?: Settings): Edit[] {
  const lead = text.slice(text.lastIndexOf("\n", span.start - 1) + 1, span.start);
  const gap = /^[ \t]*$/.test(lead) ? `\n${lead}` : " ";
  const entries = Object.entries(candidate.settings);
  const before = (key: string): string | undefined => candidate.previous?.[key] ?? restoreTo?.[key];
  const restore = restoreTo ? entries.map(([key]) => `;${gap}SET ${key}=${before(key)}`).join("") : "";
  return [
    { start: span.start, end: span.start, text: entries.map(([key, value]) => `SET ${key}=${value};${gap}`).join("") },
    ...candidate.edits.map((edit) => ({ ...edit, start: span.start + edit.start, end: span.start + edit.end })),
    { start: span.end, end: span.end, text: restore },
  ];
}

/** Applies edits, whose offsets refer to the decoded text. The file keeps its byte-order mark and line endings. */
export function edited(file: SourceFile, edits: Edit[]): SourceFile {
  const saved = Buffer.from(file.bytes).toString();
  const mark = saved.startsWith("\uFEFF") ? "\uFEFF" : "";
  const units = saved.slice(mark.length).match(/\r\n|[\s\S]/g) ?? [];
  const lineEnd = /\r\n?|\n/.exec(saved)?.[0] ?? "\n";
  let [result, at] = [mark, 0];
  for (const { start, end, text } of edits.toSorted((a, b) => a.start - b.start)) {
    result += units.slice(at, start).join("") + text.replaceAll("\n", lineEnd);
    at = end;
  }
  return { path: file.path, bytes: Buffer.from(result + units.slice(at).join("")) };
}

/** A unified diff that `git apply` accepts at the top of the repository. */
export function patchOf(before: SourceFile, after: SourceFile): string {
  const [old, changed] = [before, after].map(({ bytes }) => Buffer.from(bytes).toString()) as [string, string];
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  return createTwoFilesPatch(`a/${before.path}`, `b/${before.path}`, old, changed, undefined, undefined, options);
}
