// Where a location really lies. ViewFS gives directories of several NameNodes one authority.
import type { Settings } from "../../model/settings.js";

const LOCATION = /^(?:\w+:(?:\/\/([^/]*))?)?(.*?)\/*$/s;

/** Without HDFS's default port. Empty if the location names no file system. */
export const authorityOf = (location: string): string =>
  (LOCATION.exec(location)?.[1] ?? "").toLowerCase().replace(/:8020$/, "");

export const pathIn = (location: string): string => LOCATION.exec(location)?.[2] ?? "";

/** The location itself, unless the server's settings hold a mount table for it. */
export function resolveMount(location: string, settings: Settings): string {
  const table = `fs.viewfs.mounttable.${LOCATION.exec(location)?.[1] || "default"}`;
  if (!/^viewfs:|^hdfs:\/\/[^/]/.test(location)) return location;
  const names = pathIn(location).split("/");
  for (let depth = names.length; depth > 0; depth--) {
    const target =
      depth > 1
        ? settings[`${table}.link.${names.slice(0, depth).join("/")}`]
        : (settings[`${table}.linkFallback`] ?? settings[`${table}.linkMergeSlash`]);
    if (target) return [target.replace(/\/+$/, ""), ...names.slice(depth)].join("/");
  }
  return location;
}
