import type { PhrasingContent, RootContent } from "mdast";
import { gfmToMarkdown } from "mdast-util-gfm";
import { toMarkdown } from "mdast-util-to-markdown";
import type { Result } from "../rules/result.js";
import { splitAtNames } from "../words.js";
import { type Block, EVERYTHING, type Line, type Links, type Span, type View } from "./blocks.js";
import { documentOf } from "./document.js";
import { clipped, printable, printableLines } from "./safe-text.js";

const ICONS = { fail: "❌", warn: "⚠️", pass: "✅" };
const LONGEST_NAME = 300;
const LONGEST_PROSE = 1500;
/** Words that GitHub turns into mentions, links, emoji or maths even if escaped. They are put in code spans. */
const ACTS_ON_GITHUB = /[@#$`]|:\/\/|www\.|:[\w+-]+:|\bGH-\d/i;

/** Tried in order until the report fits. Each drops whole rows and sections, so that no markup is cut in half. */
const VIEWS: View[] = [
  { sections: 50, rows: 1000, patch: 50_000 },
  { sections: 10, rows: 200, patch: 8000 },
  { sections: 5, rows: 50, patch: 4000 },
  { sections: 2, rows: 20, patch: 4000 },
  { sections: 1, rows: 5, patch: 2000 },
  { sections: 1, rows: 1, patch: 0 },
];

type MarkdownOptions = { links?: Links; maxBytes?: number; maxSections?: number };

export function markdownReport(result: Result, options: MarkdownOptions = {}): string {
  const { links, maxBytes, maxSections = Infinity } = options;
  if (maxBytes === undefined) return markdownOf(documentOf(result, { ...EVERYTHING, links }));
  let blocks: Block[] = [];
  for (const view of VIEWS.filter(({ sections }) => sections <= maxSections)) {
    blocks = documentOf(result, { ...view, links });
    const markdown = markdownOf(blocks);
    if (Buffer.byteLength(markdown) <= maxBytes) return markdown;
  }
  const notice = { paragraph: ["The rest is too long to show. It is in the JSON report."] };
  return markdownOf([...blocks.slice(0, 1), notice]);
}

export function markdownOf(blocks: Block[]): string {
  const extensions = [gfmToMarkdown({ tablePipeAlign: false })];
  return toMarkdown({ type: "root", children: blocks.flatMap(nodesOf) }, { extensions, bullet: "-" }).trimEnd();
}

const html = (value: string) => ({ type: "html", value }) as const;
const paragraph = (children: PhrasingContent[]) => ({ type: "paragraph", children }) as const;

function nodesOf(block: Block): RootContent[] {
  if ("heading" in block) {
    const children = phrasing([`${ICONS[block.tone]} `, ...block.heading]);
    return [{ type: "heading", depth: block.minor ? 4 : 3, children }];
  }
  if ("paragraph" in block) return [paragraph(phrasing(block.paragraph))];
  if ("footnote" in block) return [paragraph([html("<sub>"), ...phrasing(block.footnote), html("</sub>")])];
  if ("verbatim" in block)
    return [{ type: "code", lang: block.language, value: printableLines(block.verbatim).replace(/\n$/, "") }];
  if ("fold" in block) {
    return [html(`<details><summary>${block.fold}</summary>`), ...block.blocks.flatMap(nodesOf), html("</details>")];
  }
  if ("list" in block) {
    const children = block.list.map((line) => ({ type: "listItem" as const, children: [paragraph(phrasing(line))] }));
    return [{ type: "list", spread: false, children }];
  }
  const align = block.table[0]?.map((_, column) => (column < block.leftColumns ? null : ("right" as const)));
  const cell = (line: Line) => ({ type: "tableCell" as const, children: phrasing(line) });
  const rows = block.table.map((row) => ({ type: "tableRow" as const, children: row.map(cell) }));
  return [{ type: "table", align, children: rows }];
}

function phrasing(line: Line): PhrasingContent[] {
  const nodes: PhrasingContent[] = [];
  for (const node of line.flatMap(inline)) {
    const last = nodes.at(-1);
    // Neighbours of one type are joined, because the backticks of two adjacent code spans would run together.
    if ((node.type === "inlineCode" || node.type === "text") && last?.type === node.type) last.value += node.value;
    else if (!("value" in node) || node.value) nodes.push(node);
  }
  return nodes;
}

function inline(span: Span): PhrasingContent[] {
  if (typeof span === "string") return prose(span);
  if ("strong" in span) return [{ type: "strong", children: phrasing([span.strong]) }];
  if ("link" in span) return [{ type: "link", url: span.url, children: phrasing([span.link]) }];
  const code = { type: "inlineCode", value: clipped(printable(span.code), LONGEST_NAME) } as const;
  return [span.url ? { type: "link", url: span.url, children: [code] } : code];
}

function prose(text: string): PhrasingContent[] {
  const parts = splitAtNames(printable(clipped(text, LONGEST_PROSE).replace(/\s+/g, " ")));
  return parts.flatMap((part, index): PhrasingContent[] => {
    if (index % 2 === 1) return [{ type: "inlineCode", value: part }];
    return part.split(/( )/).map((value) => ({ type: ACTS_ON_GITHUB.test(value) ? "inlineCode" : "text", value }));
  });
}
