import { isUtf8 } from "node:buffer";
import { CheckError } from "../errors.js";
import type { SourceFile } from "../model/script.js";

/** The text of a file, without a byte-order mark and with `\n` for every line end. */
export function decodeText({ path, bytes }: SourceFile): string {
  // Zero bytes are refused too, because UTF-16 text with no byte-order mark can pass as valid UTF-8.
  if (!isUtf8(bytes) || bytes.includes(0)) {
    throw new CheckError("config", `${path} is not UTF-8 text. Save it as UTF-8.`);
  }
  return new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n");
}
