import { isCode, type Token, tokenize } from "../sql/lexer.js";
import type { Edit } from "../sql/mapped-text.js";

/** One item of a SELECT list. `name` is how a later clause can refer to it, if it can. */
type Item = { name?: string; isStar: boolean; end: number };

/** The outermost query of a statement, in the author's own text. */
export type QueryText = {
  items: Item[];
  /** Whether the query has a DISTRIBUTE, CLUSTER, SORT or ORDER BY, whose layout a merge of files would undo. */
  arrangesRows: boolean;
  /** The hint after SELECT, or the empty span where one would go. Undefined for a union, or with a LIMIT. */
  hint?: Edit;
  /** Gives the edit that distributes the rows by `keys`. Undefined if the query cannot take a DISTRIBUTE BY. */
  distributeBy?: (keys: string) => Edit;
};

const wordOf = (token: Token | undefined): string => (token?.kind === "word" ? token.text.toUpperCase() : "");
const isName = (token: Token | undefined): boolean =>
  token?.kind === "quoted" || (token?.kind === "word" && !/^(?:END|NULL|TRUE|FALSE)$/i.test(token.text));

export function readQueryText(text: string): QueryText {
  const tokens = outermost(text);
  const clause = (word: string): number =>
    tokens.findIndex((token, index) => wordOf(token) === word && wordOf(tokens[index + 1]) === "BY");
  const [distribute = -1, cluster = -1, sort = -1, order = -1] = ["DISTRIBUTE", "CLUSTER", "SORT", "ORDER"].map(clause);
  const count = (word: string): number => tokens.filter((token) => wordOf(token) === word).length;
  const isPlain = order < 0 && count("LIMIT") === 0 && count("INSERT") === 1 && count("SELECT") > 0;

  const lastLine = /^([ \t]*).*$/.exec(text.slice(text.lastIndexOf("\n") + 1));
  const gap = text.includes("\n") ? `\n${/^([ \t]*)FROM\b/im.exec(text)?.[1] ?? lastLine?.[1] ?? ""}` : " ";
  const inCase = (words: string): string => (/\bSELECT\b/.test(text) ? words : words.toLowerCase());
  const startOf = (index: number): number => tokens[index]?.start ?? text.length;
  const distributeBy = (keys: string): Edit => {
    const added = `${inCase("DISTRIBUTE BY")} ${keys}`;
    if (cluster >= 0)
      return { start: startOf(cluster), end: startOf(cluster + 1), text: `${added} ${inCase("SORT")} ` };
    if (distribute >= 0)
      return { start: startOf(distribute), end: sort < 0 ? text.length : (tokens[sort - 1]?.end ?? 0), text: added };
    return sort < 0
      ? { start: text.length, end: text.length, text: gap + added }
      : { start: startOf(sort), end: startOf(sort), text: added + gap };
  };
  const selectEnd = tokens.find((token) => wordOf(token) === "SELECT")?.end ?? 0;
  const next = tokenize(text).find((token) => token.start >= selectEnd && isCode(token));
  const hint = next?.kind === "hint" ? next : { start: selectEnd, end: selectEnd, text: "" };
  return {
    hint: count("SELECT") === 1 && count("LIMIT") === 0 ? hint : undefined,
    items: itemsOf(tokens),
    arrangesRows: Math.max(distribute, cluster, sort, order) >= 0,
    distributeBy: isPlain ? distributeBy : undefined,
  };
}

/** The tokens outside all brackets, and the outermost brackets themselves, without comments or hints. */
function outermost(text: string): Token[] {
  let depth = 0;
  return tokenize(text).filter((token) => {
    if (token.kind === "symbol" && ")]}".includes(token.text)) depth--;
    const isOutside = depth === 0 && isCode(token) && token.kind !== "hint";
    if (token.kind === "symbol" && "([{".includes(token.text)) depth++;
    return isOutside;
  });
}

/** The items of the first SELECT list, since in a UNION that list names the columns. */
function itemsOf(tokens: Token[]): Item[] {
  const start = tokens.findIndex((token) => wordOf(token) === "SELECT") + 1;
  const items: Token[][] = [[]];
  for (const token of tokens.slice(start)) {
    if (/^(?:FROM|WHERE|GROUP|UNION|DISTRIBUTE|CLUSTER|SORT|LATERAL)$/.test(wordOf(token))) break;
    if (token.text === ",") items.push([]);
    else if (!/^(?:DISTINCT|ALL)$/.test(wordOf(token))) items.at(-1)?.push(token);
  }
  return items.map((item) => {
    const [before, last] = [item.at(-2), item.at(-1)];
    const isOperand =
      (before?.kind === "symbol" && !".)]".includes(before.text)) ||
      /^(?:AND|OR|NOT|LIKE|RLIKE|DIV)$/.test(wordOf(before));
    const isColumnOrAlias = isName(last) && !isOperand && (before?.text !== "." || item.length === 3);
    return { name: isColumnOrAlias ? last?.text : undefined, isStar: last?.text === "*", end: last?.end ?? 0 };
  });
}
