import type { DataFile } from "../../../model/files.js";
import { NULL_PARTITION } from "../../../sql/partitions.js";

/** A file that a format's metadata names, under the path that Hive would give its partition. Its name is unique. */
export function fileAt(key: [name: string, value: unknown][], location: string, bytes: unknown): DataFile {
  const escaped = (value: unknown): string => String(value ?? NULL_PARTITION).replace(/[%/]/g, encodeURIComponent);
  const path = [...key.map(([name, value]) => `${name}=${escaped(value)}`), location.replace(/^.*\//, "")].join("/");
  return { path, bytes: Number(bytes), modified: 0 };
}
