import { checkSize } from "./limits.js";

export type Range = { start: number; end: number };
export type Edit = Range & { text: string };
/** A range of a text, either kept as it is or replaced by `text`. */
export type Segment = Range & { text?: string };

/** Text with a source map: each character records the range of the original file that it came from. */
export class MappedText {
  private constructor(
    readonly text: string,
    private readonly starts: Int32Array,
    private readonly ends: Int32Array,
  ) {}

  static ofFile(text: string): MappedText {
    const offsets = new Int32Array(text.length + 1);
    for (let at = 0; at <= text.length; at++) offsets[at] = at;
    return new MappedText(text, offsets.subarray(0, -1), offsets.subarray(1));
  }

  static join(parts: MappedText[]): MappedText {
    if (parts.length === 1) return parts[0] as MappedText;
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
    return new MappedText(parts.map((part) => part.text).join(""), starts, ends);
  }

  slice(start: number, end = this.text.length): MappedText {
    return new MappedText(
      this.text.slice(start, end),
      this.starts.subarray(start, end),
      this.ends.subarray(start, end),
    );
  }

  /** Applies edits that are in order and do not overlap. */
  edit(edits: Iterable<Edit>): MappedText {
    const segments: Segment[] = [];
    let length = this.text.length;
    let at = 0;
    for (const edit of edits) {
      segments.push({ start: at, end: edit.start }, edit);
      at = edit.end;
      length += edit.text.length - (edit.end - edit.start);
      checkSize(length, "The expanded job");
    }
    if (segments.length === 0) return this;
    segments.push({ start: at, end: this.text.length });
    return this.assemble(segments);
  }

  /** Builds a new text from segments of this one. The segments may repeat, and may come in any order. */
  assemble(segments: Segment[]): MappedText {
    const length = segments.reduce((sum, { start, end, text }) => sum + (text?.length ?? end - start), 0);
    checkSize(length, "The expanded job");
    const [starts, ends] = [new Int32Array(length), new Int32Array(length)];
    let result = "";
    for (const { start, end, text } of segments) {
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
    return new MappedText(result, starts, ends);
  }

  replace(pattern: RegExp, replacement: (match: RegExpExecArray) => string): MappedText {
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

  /** The original file's range for a range of this text. Undefined if an end lies inside a substituted value. */
  sourceSpan(start: number, end: number): Range | undefined {
    const span = { start: this.sourceOffset(start), end: this.ends[end - 1] ?? 0 };
    const cutsExpansion = this.starts[start - 1] === span.start || this.ends[end] === span.end;
    return cutsExpansion || span.end <= span.start ? undefined : span;
  }
}
