// The output of `echo` and `printf`. It is undefined for escapes and format specifiers that are not modelled here.
import { MappedText } from "../../../sql/mapped-text.js";
import { withSpaces } from "./streams.js";
import { textAt } from "./variables.js";

const ESCAPES: Record<string, string> = { n: "\n", t: "\t", "\\": "\\" };

function unescaped(text: MappedText): MappedText | undefined {
  if (/\\[^nt\\]/.test(text.text.replaceAll("\\\\", ""))) return undefined;
  return text.replace(/\\([nt\\])/g, ([, letter = ""]) => ESCAPES[letter] ?? "");
}

export function echoed(args: MappedText[], place: MappedText): MappedText | undefined {
  const start = args.findIndex(({ text }) => !/^-[neE]+$/.test(text));
  const flags = args.slice(0, start < 0 ? undefined : start).map(({ text }) => text);
  const words = withSpaces(args.slice(flags.length));
  const text = /e[^E]*$/.test(flags.join("")) ? unescaped(words) : words;
  return text && MappedText.join([text, textAt(place, flags.join("").includes("n") ? "" : "\n")]);
}

export function formatted([written, ...args]: MappedText[], charge: (work: number) => void): MappedText | undefined {
  const format = written && unescaped(written);
  if (!format || /%(?![sd])|^-/.test(format.text.replaceAll("%%", ""))) return undefined;
  const slots = [...format.text.matchAll(/%[sd%]/g)];
  const parts: MappedText[] = [];
  let used = 0;
  // printf repeats its format until every argument is used.
  do {
    charge(format.text.length + 20 * slots.length);
    let at = 0;
    for (const { 0: slot, index } of slots) {
      parts.push(format.slice(at, index + (slot === "%%" ? 1 : 0)));
      if (slot !== "%%") parts.push(args[used++] ?? format.slice(0, 0));
      at = index + 2;
    }
    parts.push(format.slice(at));
  } while (used > 0 && used < args.length);
  return MappedText.join(parts);
}
