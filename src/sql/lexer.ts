/** `quoted` is a name in backticks. `unclosed` is a string, name or comment that runs to the end of the text. */
type TokenKind = "space" | "comment" | "hint" | "word" | "quoted" | "string" | "number" | "symbol" | "unclosed";

export type Token = { kind: TokenKind; text: string; start: number; end: number };

// Long runs are matched 9,999 characters at a time, because V8's regular expressions can overflow on millions.
const SPACE = /[ \t\r\n\f]{1,9999}/y;
const REST_OF_LINE = /[^\r\n]{1,9999}/y;
const DECIMAL = /\d+\.\d*(?:e[+-]?\d+)?(?:bd|d)?|\d+e[+-]\d+/iy;
// A placeholder counts as part of a word, so that `${db}.t` can be parsed even when `db` has no value.
const WORD_PART = /[\w\u0080-\uffff]{1,9999}|\$\{[^${}\s;'"`]{1,9999}\}/y;
const INTEGER = /^\d+(?:e\d+)?(?:bd|[lsyd])?$/i;
const SYMBOL = /<=>|<=|>=|<>|!=|==|\|\||\\;|[\s\S]/y;
/** Commands whose arguments are paths or plain values, in which `/*` may be a glob rather than a comment. */
const PLAIN_COMMAND = /^(?:set|add|dfs|!)$/i;

/** Splits HiveQL into tokens. Any text is accepted, and joining the tokens gives back the same text. */
export const tokenize = (text: string): Token[] => [...tokensOf(text)];

/** Like `tokenize`, but yields one token at a time, so that a large job's tokens are never all in memory. */
export function* tokensOf(text: string): Generator<Token> {
  let previous: Token | undefined;
  let inPlainCommand: boolean | undefined;
  for (let start = 0; start < text.length; ) {
    const afterSpace = previous?.kind === "space";
    const startsLine = !previous || (afterSpace && (previous.start === 0 || previous.text.includes("\n")));
    const [kind, end] = scan(text, start, startsLine, !inPlainCommand || afterSpace);
    const token = { kind, text: text.slice(start, end), start, end };
    yield token;
    if (token.text === ";") inPlainCommand = undefined;
    else if (isCode(token)) inPlainCommand ??= PLAIN_COMMAND.test(token.text);
    start = end;
    previous = token;
  }
}

/** False for white space and comments. A hint is code. */
export function isCode(token: Token): boolean {
  return token.kind !== "space" && token.kind !== "comment";
}

function scan(text: string, start: number, startsLine: boolean, blockComments: boolean): [TokenKind, number] {
  const first = text[start];
  const space = endOfRun(SPACE, text, start);
  if (space > start) return ["space", space];
  if (first === "'" || first === '"' || first === "`") return scanQuotes(text, start);
  if (text.startsWith("--", start) || (first === "#" && startsLine))
    return ["comment", endOfRun(REST_OF_LINE, text, start)];
  if (blockComments && text.startsWith("/*", start)) {
    const close = text.indexOf("*/", start + 2);
    if (close < 0) return ["unclosed", text.length];
    return [text[start + 2] === "+" ? "hint" : "comment", close + 2];
  }
  const decimal = endOf(DECIMAL, text, start);
  if (decimal > start) return ["number", decimal];
  const end = endOfRun(WORD_PART, text, start);
  if (end > start) return [INTEGER.test(text.slice(start, end)) ? "number" : "word", end];
  return ["symbol", endOf(SYMBOL, text, start)];
}

function endOf(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.test(text) ? pattern.lastIndex : from;
}

function endOfRun(piece: RegExp, text: string, from: number): number {
  let end = from;
  for (let next = endOf(piece, text, from); next > end; next = endOf(piece, text, end)) end = next;
  return end;
}

function scanQuotes(text: string, start: number): [TokenKind, number] {
  const quote = text[start];
  const isName = quote === "`";
  for (let at = start + 1; at < text.length; at++) {
    if (isName ? text.startsWith("``", at) : text[at] === "\\") at++;
    else if (text[at] === quote) return [isName ? "quoted" : "string", at + 1];
  }
  return ["unclosed", text.length];
}
