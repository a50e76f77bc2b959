import { isCode, tokensOf } from "./lexer.js";
import { lineFinder } from "./lines.js";
import { type Edit, MappedText } from "./mapped-text.js";

/** One statement: its text without comments, and its place in the text that was split. */
export type SplitStatement = { code: MappedText; start: number; end: number };

/** The statements of a script, each without its semicolon and its comments. Hints and line breaks stay. */
export function splitStatements(text: string): { text: string; line: number }[] {
  const lineAt = lineFinder(text);
  return Array.from(splitMapped(MappedText.ofFile(text)), ({ code, start }) => ({
    text: code.text,
    line: lineAt(start),
  }));
}

export function* splitMapped(script: MappedText): Generator<SplitStatement> {
  let start = -1;
  let end = -1;
  let comments: Edit[] = [];
  const piece = (): SplitStatement => {
    const inside = comments.filter((comment) => comment.start < end - start);
    return { code: script.slice(start, end).edit(inside), start, end };
  };
  for (const token of tokensOf(script.text)) {
    const endsBeelineCommand = script.text[start] === "!" && token.kind === "space" && token.text.includes("\n");
    if (token.text === ";" || endsBeelineCommand) {
      if (start >= 0) yield piece();
      start = -1;
      comments = [];
    } else if (isCode(token)) {
      if (start < 0) start = token.start;
      end = token.end;
    } else if (token.kind === "comment" && start >= 0) {
      comments.push({
        start: token.start - start,
        end: token.end - start,
        text: token.text.replace(/[^\n]{1,9999}/g, " "),
      });
    }
  }
  if (start >= 0) yield piece();
}

/** Next to one of these characters of a placeholder, white space decides whether two words become one. */
const PLACEHOLDER_SIGN = /^[{}@:#$%]$/;

/** The tokens of a statement without its comments, and with only the white space that can change its meaning. */
export function significantTokens(statement: string): string[] {
  if (/^set\s/i.test(statement)) return [statement.replace(/^(set)\s+/i, "$1 ").replace(/(?<!\s)\s*=\s*/, "=")];
  const found: string[] = [];
  let lastEnd = 0;
  for (const token of tokensOf(statement)) {
    if (!isCode(token)) continue;
    const besideSign = PLACEHOLDER_SIGN.test(token.text) || PLACEHOLDER_SIGN.test(found.at(-1) ?? "");
    if (besideSign && token.start > lastEnd) found.push(" ");
    found.push(token.text);
    lastEnd = token.end;
  }
  return found;
}
