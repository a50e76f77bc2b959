/** Control characters, and those that reorder text, could move a cursor or start a line. They are spelled out. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    if (character === "\t") return character;
    return character === "\n" ? "\\n" : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  });
}

export const printableLines = (text: string): string => text.split(/\r?\n/).map(printable).join("\n");

/** A CI runner obeys a line of its log that starts with `::`, or that holds `##[`. */
export const withoutCommands = (text: string): string =>
  text.replace(/^((?:[^\S\n\r\u2028\u2029]|\u0085)*):(?=:)/gm, "$1\\:").replace(/##(?=\w*\[)/g, "##\\");

export const clipped = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;

export const oneLine = (text: string): string => text.replace(/\s+/g, (gap) => (gap.includes("\n") ? " " : gap));

/** One line that is safe in any log. */
export const logLine = (text: string): string => withoutCommands(printable(oneLine(text)));
