import prettyBytes from "pretty-bytes";

export const number = (value: number): string => Math.round(value).toLocaleString("en-US");

export const counted = (value: number, noun: string): string => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

export function size(bytes: number): string {
  const isUnderTen = 1024 ** (Math.log2(bytes) / 10 - Math.floor(Math.log2(bytes) / 10)) < 10;
  return prettyBytes(Math.round(bytes), { binary: true, locale: "en-US", maximumFractionDigits: isUnderTen ? 1 : 0 });
}

/** A size from the config, in the kind of unit that it was written in. */
export const limitSize = (bytes: number): string =>
  prettyBytes(bytes, { binary: bytes % 1024 === 0 && bytes % 1000 !== 0 });

export function percent(share: number): string {
  return share.toLocaleString("en-US", { style: "percent", maximumSignificantDigits: share > 0.99 ? 4 : 2 });
}

/** A user's name or value in a message. As in Markdown, more backticks stand around it than it holds in a row. */
export function quoted(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const [fence, gap] = ["`".repeat(longest + 1), longest > 0 ? " " : ""];
  return `${fence}${gap}${text || '""'}${gap}${fence}`;
}

/** A user's sentence in a message. Its backticks stay, and pair with none of the message's own. */
export const asWritten = (text: string): string =>
  text.replace(/\S+/g, (word) => (word.includes("`") ? quoted(word) : word));

/** Cuts a message at the names that `quoted` marks. Those are the parts at odd places. */
export function splitAtNames(message: string): string[] {
  const parts = message.split(/(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)/s);
  return parts.flatMap((part, index) => {
    if (index % 3 === 1) return [];
    return index % 3 === 2 && parts[index - 1] !== "`" ? part.replace(/^ (.+) $/s, "$1") : part;
  });
}

export const nameOf = (spec: string): string => (spec ? quoted(spec) : "the table");
