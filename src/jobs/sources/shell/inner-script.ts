import type { Traced } from "../../../sql/traced.js";
import { programName } from "./programs.js";
import { withSpaces } from "./streams.js";

const SHELL = /^(?:(?:ba|k|z|da)?sh|su)$/;
const SSH_OPTION_WITH_VALUE = /^-[BbcDEeFIiJLlmOoPpQRSWw]$/;

/** Commands for another shell. Without `code`, that shell reads them from its standard input. */
export type InnerScript = { code?: Traced; args: Traced[] };

/** What `ssh`, `sh -c`, `su -c` or a bare `bash` hands to another shell. */
export function innerScript(words: Traced[]): InnerScript | undefined {
  const texts = words.map(({ text }) => text);
  const program = programName(words[0]);
  if (program === "ssh") {
    const host = texts.findIndex(
      (text, at) => at > 0 && !text.startsWith("-") && !SSH_OPTION_WITH_VALUE.test(texts[at - 1] ?? ""),
    );
    return { code: host > 0 && host < words.length - 1 ? withSpaces(words.slice(host + 1)) : undefined, args: [] };
  }
  if (!SHELL.test(program)) return undefined;
  const option = texts.findIndex((text) => /^-[a-z]*c$/.test(text));
  if (option > 0) return { code: words[option + 1], args: words.slice(option + 3) };
  return program === "su" || texts.slice(1).every((text) => text.startsWith("-")) ? { args: [] } : undefined;
}
