/**
 * What the comment and the terminal both show. A string is prose, with names as `quoted` writes them; it is never markup.
 * `code` is for a value that must be shown exactly.
 */
export type Span = string | { code: string; url?: string } | { strong: string } | { link: string; url: string };
export type Line = Span[];

export type Tone = "fail" | "warn" | "pass";

export type Block =
  | { heading: Line; tone: Tone; minor?: boolean }
  | { paragraph: Line }
  | { footnote: Line }
  | { list: Line[] }
  /** The first row is the header. Columns after `leftColumns` hold figures. */
  | { table: Line[][]; leftColumns: number }
  | { verbatim: string; language: "diff" | "sql" | "text" }
  /** `fold` is the title, which holds none of a user's text. */
  | { fold: string; blocks: Block[] };

/** Where a report may link to, and how much it may hold. */
export type View = {
  /** Jobs shown in full, and tables shown for each. */
  sections: number;
  /** Entries of any list. */
  rows: number;
  /** Characters of a patch. */
  patch: number;
  links?: Links;
};

export type Links = {
  headCommit?: string;
  file?: (path: string, line?: number) => string;
  rule?: (name: string) => string;
  fullReport?: string;
};

export const EVERYTHING: View = { sections: Infinity, rows: Infinity, patch: Infinity };

export const when = <Item>(condition: unknown, ...items: Item[]): Item[] => (condition ? items : []);

/** Drops whole entries, and says how many. */
export function listOf(lines: Line[], { rows }: View): Block[] {
  const more = when<Line>(lines.length > rows, [`and ${lines.length - rows} more, in the JSON report`]);
  return when(lines.length > 0, { list: [...lines.slice(0, rows), ...more] });
}
