import type { SourceFile } from "../../model/script.js";
import { MAX_SIZE } from "../../sql/limits.js";
import { attempt } from "../attempt.js";
import { recognise } from "./registry.js";

const HIVE_WRITE = [
  /\binsert\s+(?:overwrite|into\s+table)\s/i,
  /\binsert\s+into\s+[^\s(]{1,300}(?:\s+|\s*\([^()]{1,5000}\)\s*)(?:partition\s*\(|select\s|with\s)/i,
  /\bcreate\s+(?:\w+\s+)?table\s[^;]{1,2000}?\bas[\s(]+(?:select|with)\s/i,
  /\bmerge\s+into\s[^;]{1,300}?\busing[\s(]/i,
];

/** A quick look, for a warning: the file may be in any language and any encoding. */
export function holdsHiveWrite({ path, bytes }: SourceFile): boolean {
  const text = new TextDecoder().decode(bytes.subarray(0, MAX_SIZE));
  const search = (): boolean => {
    const code = recognise(path, () => text)?.searchableText?.(text) ?? text.replace(/^[ \t]*(?:#|--|\/\/).*/gm, "");
    return HIVE_WRITE.some((pattern) => pattern.test(code));
  };
  // A file that cannot be searched may hold a write.
  return attempt(search) ?? true;
}
