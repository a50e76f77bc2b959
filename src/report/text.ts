import picocolors from "picocolors";
import stringWidth from "string-width";
import { maxOf } from "../rules/partition.js";
import type { Result } from "../rules/result.js";
import { splitAtNames } from "../words.js";
import { type Block, EVERYTHING, type Line, type Span } from "./blocks.js";
import { documentOf } from "./document.js";
import { oneLine, printable, printableLines, withoutCommands } from "./safe-text.js";

type Colors = ReturnType<typeof picocolors.createColors>;

const MARKS = { fail: ["✖", "red"], warn: ["!", "yellow"], pass: ["✔", "green"] } as const;
/** A cell longer than this is ignored when columns are sized, so that it does not widen every row. */
const LONGEST_ALIGNED = 1000;

export const textReport = (result: Result, { color = false } = {}): string =>
  textOf(documentOf(result, EVERYTHING), color);

export function textOf(blocks: Block[], color = false): string {
  return withoutCommands(render(blocks, picocolors.createColors(color)));
}

const render = (blocks: Block[], colors: Colors): string =>
  blocks.map((block) => blockText(block, colors)).join("\n\n");

const indented = (text: string): string => text.replace(/^(?=.)/gm, "  ");

function blockText(block: Block, colors: Colors): string {
  const text = (line: Line) => line.map((span) => spanText(span, colors)).join("");
  if ("heading" in block) {
    const [mark, color] = MARKS[block.tone];
    return colors.bold(`${colors[color](mark)} ${text(block.heading)}`);
  }
  if ("paragraph" in block) return text(block.paragraph);
  if ("footnote" in block) return colors.dim(text(block.footnote));
  if ("list" in block) return block.list.map((line) => `- ${text(line)}`).join("\n");
  if ("fold" in block) return `${colors.bold(block.fold)}\n\n${indented(render(block.blocks, colors))}`;
  if ("table" in block) {
    const rows = block.table.map((row) => row.map(text));
    return indented(aligned(rows, block.leftColumns, colors));
  }
  const lines = printableLines(block.verbatim).replace(/\n$/, "");
  if (block.language !== "diff") return indented(lines);
  // A diff is not indented, so that it can be pasted into `git apply`.
  return lines.replace(/^\+.*/gm, (line) => colors.green(line)).replace(/^-.*/gm, (line) => colors.red(line));
}

function spanText(span: Span, colors: Colors): string {
  if (typeof span === "string") {
    const text = printable(oneLine(span));
    if (!colors.isColorSupported) return text;
    return splitAtNames(text)
      .map((part, index) => (index % 2 === 1 ? colors.cyan(part) : part))
      .join("");
  }
  if ("strong" in span) return colors.bold(printable(span.strong));
  return "code" in span ? colors.cyan(printable(span.code)) : `${span.link}: ${span.url}`;
}

function aligned(rows: string[][], leftColumns: number, colors: Colors): string {
  const widthOf = (cell = ""): number => (cell.length > LONGEST_ALIGNED ? 0 : stringWidth(cell));
  const widths = (rows[0] ?? []).map((_, column) => maxOf(rows, (row) => widthOf(row[column])));
  const [header, ...body] = rows.map((row) => {
    const cells = row.map((cell, column) => {
      const padding = " ".repeat((widths[column] ?? 0) - widthOf(cell));
      return column < leftColumns ? cell + padding : padding + cell;
    });
    return cells.join("   ").trimEnd();
  });
  return [header, colors.dim(widths.map((width) => "─".repeat(width)).join("   ")), ...body].join("\n");
}
