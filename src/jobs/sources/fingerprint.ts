import { isUtf8 } from "node:buffer";
import { parse as parseShell } from "unbash";
import type { Script, SourceFile } from "../../model/script.js";
import type { Statement } from "../../model/statement.js";
import { decodeText } from "../../sql/decode.js";
import { isCode, tokensOf } from "../../sql/lexer.js";
import { MAX_SIZE } from "../../sql/limits.js";
import { splitStatements } from "../../sql/split.js";
import { isShellScript } from "./shell/detect.js";
import { isTemplate } from "./template/detect.js";

/** A block's tag, or an expression with a string that looks like the start of a SQL comment. */
const JINJA_BLOCK = /\{[%#]|[%#]\}|\{\{[^}]{0,500}(?:--|\/\*)/;
/** Beside these signs of a placeholder, white space can decide whether two words become one. */
const PLACEHOLDER_SIGN = /^[{}@:#$%]$/;
const POSITION = /^(?:lines?|span|origin)$|Line$/;

/** Whether only comments and white space differ. In doubt they are not the same, and so the job runs. */
export function sameCode(a: SourceFile, b: SourceFile): boolean {
  const readable = ({ bytes }: SourceFile): boolean => bytes.length <= MAX_SIZE && isUtf8(bytes) && !bytes.includes(0);
  return Buffer.compare(a.bytes, b.bytes) === 0 || (readable(a) && readable(b) && fingerprint(a) === fingerprint(b));
}

/** Equal for scripts or statements that differ only in where things are written. Any other field counts. */
export function fingerprintOfReading(reading: Script | Pick<Statement, "text">[]): string {
  return JSON.stringify(reading, (key, value) => {
    if (POSITION.test(key)) return undefined;
    if (value instanceof Map || value instanceof Set) return [...value];
    if (typeof value !== "string") return value;
    return key === "text"
      ? words(value)
      : key === "reason"
        ? value.replace(/\blines? \d+(?:(?:,| and) \d+)*/gi, "")
        : value;
  });
}

function fingerprint(file: SourceFile): string {
  const text = decodeText(file);
  // A Jinja block acts even inside a comment of the language around it, and its quotes are not that language's.
  if (!isTemplate(text)) return plainFingerprint(file, text);
  // A word before each such line shows where it stands among the code.
  const marked = text.replace(/^.*/gm, (line) => (JINJA_BLOCK.test(line) ? `jinja\n${line}` : line));
  return JSON.stringify([jinjaBlockLines(text), plainFingerprint(file, marked)]);
}

function jinjaBlockLines(text: string): string[] {
  return text
    .split("\n")
    .filter((line) => JINJA_BLOCK.test(line))
    .map((line) => line.trim());
}

function plainFingerprint({ path }: SourceFile, text: string): string {
  if (isShellScript(path, text)) {
    const script = parseShell(text);
    return script.errors?.length
      ? text
      : JSON.stringify(script, (key, value) => (/^pos$|^end$|Pos$|End$/.test(key) ? undefined : value));
  }
  // In a template, a quote in a tag can make code look like a comment.
  if (isTemplate(text) && jinjaBlockLines(text).some((line) => line.split(/['"`]/).length % 2 === 0)) return text;
  return JSON.stringify(splitStatements(text).map((statement) => words(statement.text)));
}

function words(statement: string): string[] {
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
