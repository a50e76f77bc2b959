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

/** Whether a file seems to hold a Hive write. This is a rough text search, since the file may be in any language. */
export function holdsHiveWrite({ path, bytes }: SourceFile): boolean {
  const text = new TextDecoder().decode(bytes.subarray(0, MAX_SIZE));
  const search = (): boolean => {
    const code = recognise(path, () => text)?.searchableText?.(text) ?? text.replace(/^[ \t]*(?:#|--|\/\/).*/gm, "");
    return HIVE_WRITE.some((pattern) => pattern.test(code));
  };
  // If the search fails, a write is assumed, so that the user is still warned about the file.
  return attempt(search) ?? true;
}
