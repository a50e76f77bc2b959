/** Escapes control and bidirectional characters, which could move the cursor, start a line or reorder text. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    if (character === "\t") return character;
    return character === "\n" ? "\\n" : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  });
}

export const printableLines = (text: string): string => text.split(/\r?\n/).map(printable).join("\n");

/** Defuses workflow commands: a CI runner executes a log line that starts with `::` or contains `##[`. */
export const withoutCommands = (text: string): string =>
  text.replace(/^((?:[^\S\n\r\u2028\u2029]|\u0085)*):(?=:)/gm, "$1\\:").replace(/##(?=\w*\[)/g, "##\\");

export const clipped = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;

export const oneLine = (text: string): string => text.replace(/\s+/g, (gap) => (gap.includes("\n") ? " " : gap));

/** Makes text into a single line with no control characters and no workflow commands. */
export const logLine = (text: string): string => withoutCommands(printable(oneLine(text)));
