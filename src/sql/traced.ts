import { checkSize } from "./limits.js";

export type Range = { start: number; end: number };
export type Edit = Range & { text: string };
/** A range of a text, either kept as it is or replaced by `text`. */
export type Stretch = Range & { text?: string };

/** Text that knows, for each of its characters, which stretch of the author's file it came from. */
export class Traced {
  private constructor(
    readonly text: string,
    private readonly starts: Int32Array,
    private readonly ends: Int32Array,
  ) {}

  static ofFile(text: string): Traced {
    const offsets = new Int32Array(text.length + 1);
    for (let at = 0; at <= text.length; at++) offsets[at] = at;
    return new Traced(text, offsets.subarray(0, -1), offsets.subarray(1));
  }

  static join(parts: Traced[]): Traced {
    if (parts.length === 1) return parts[0] as Traced;
    const length = parts.reduce((sum, part) => sum + part.text.length, 0);
    checkSize(length, "The expanded job");
    const starts = new Int32Array(length);
    const ends = new Int32Array(length);
    let at = 0;
    for (const part of parts) {
      starts.set(part.starts, at);
      ends.set(part.ends, at);
      at += part.text.length;
    }
    return new Traced(parts.map((part) => part.text).join(""), starts, ends);
  }

  slice(start: number, end = this.text.length): Traced {
    return new Traced(this.text.slice(start, end), this.starts.subarray(start, end), this.ends.subarray(start, end));
  }

  /** Applies edits that are in order and do not overlap. */
  edit(edits: Iterable<Edit>): Traced {
    const stretches: Stretch[] = [];
    let length = this.text.length;
    let at = 0;
    for (const edit of edits) {
      stretches.push({ start: at, end: edit.start }, edit);
      at = edit.end;
      length += edit.text.length - (edit.end - edit.start);
      checkSize(length, "The expanded job");
    }
    if (stretches.length === 0) return this;
    stretches.push({ start: at, end: this.text.length });
    return this.assemble(stretches);
  }

  /** The stretches one after another. They may repeat, and come in any order. */
  assemble(stretches: Stretch[]): Traced {
    const length = stretches.reduce((sum, { start, end, text }) => sum + (text?.length ?? end - start), 0);
    checkSize(length, "The expanded job");
    const [starts, ends] = [new Int32Array(length), new Int32Array(length)];
    let result = "";
    for (const { start, end, text } of stretches) {
      const at = result.length;
      result += text ?? this.text.slice(start, end);
      if (text === undefined) {
        starts.set(this.starts.subarray(start, end), at);
        ends.set(this.ends.subarray(start, end), at);
      } else {
        starts.fill(this.sourceOffset(start), at, result.length);
        ends.fill(this.ends[end - 1] ?? 0, at, result.length);
      }
    }
    return new Traced(result, starts, ends);
  }

  replace(pattern: RegExp, replacement: (match: RegExpExecArray) => string): Traced {
    const matches = this.text.matchAll(pattern);
    function* edits(): Generator<Edit> {
      for (const match of matches) {
        const text = replacement(match);
        if (text !== match[0]) yield { start: match.index, end: match.index + match[0].length, text };
      }
    }
    return this.edit(edits());
  }

  sourceOffset(offset: number): number {
    return this.starts[Math.min(offset, this.text.length - 1)] ?? 0;
  }

  /** Unknown if either edge lies inside an expansion, where the author's text has no such place. */
  sourceSpan(start: number, end: number): Range | undefined {
    const span = { start: this.sourceOffset(start), end: this.ends[end - 1] ?? 0 };
    const cutsExpansion = this.starts[start - 1] === span.start || this.ends[end] === span.end;
    return cutsExpansion || span.end <= span.start ? undefined : span;
  }
}
