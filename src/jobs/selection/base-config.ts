import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { defaultConfig, parseConfig } from "../../config/parse.js";
import { CheckError, type Problem } from "../../errors.js";
import type { SourceFile } from "../../model/script.js";
import { noAllowances } from "../../sql/allow/allowances.js";
import { quoted } from "../../words.js";
import type { BaseCommit } from "../git/git.js";
import type { Revision } from "../git/revision.js";
import { CONFIG_NAME, nearestConfig, type Repo, type Side } from "../repository.js";

/** How the head's files differ from the base's. */
export type Changes = BaseCommit & {
  baseFiles: Revision;
  /** Every path that was added, edited, deleted or renamed, on either side, and every link to one. */
  changed: Set<string>;
  /** The base's path of each changed file of the head; undefined for a new one. */
  basePaths: Map<string, string | undefined>;
  /** The files of the base that are gone, and not by a rename. */
  deleted: string[];
  /** Submodules that changed in ways unknown, since one side's commit is not here. */
  unknownFolders: string[];
};

/** Which config is in force on the base, and what the change does to it. */
export type BaseConfig = {
  base: Side;
  /** False if the head's config stands in for the base's. */
  baseHasConfig: boolean;
  baseConfigPath?: string;
  /** Unless it is kept or added, the base's whole config stays in force. */
  configFate: "kept" | "added" | "deleted" | "emptied" | "moved";
  /** Where the config went, if it moved. */
  movedTo?: string;
  /** What is wrong with the base's config. No job can be judged until that is mended. */
  configProblem?: Problem;
};

export function baseConfigOf(repo: Repo, changes: Changes): BaseConfig {
  const { head, configPath, hasConfig } = repo;
  const { baseFiles: files, name } = changes;
  const standIn: Side = { files, config: { ...head.config, allow: noAllowances }, folder: head.folder };
  try {
    const file = findConfig(repo, changes);
    if (!file) return { base: standIn, baseHasConfig: false, configFate: hasConfig ? "added" : "kept" };
    const own = head.files.read(configPath);
    const isSame = own !== undefined && Buffer.compare(own.bytes, file.bytes) === 0;
    const base = { files, config: isSame ? head.config : parseConfig(file), folder: posix.dirname(file.path) };
    const found = { base, baseHasConfig: true, baseConfigPath: file.path };
    const renamed = [...changes.basePaths].find(([path, basePath]) => basePath === file.path && path !== basePath);
    const isOlder = own !== undefined && !changes.changed.has(configPath) && !head.files.read(file.path);
    const movedTo = renamed?.[0] ?? (own && configPath !== file.path && !isOlder ? configPath : undefined);
    if (own && configPath === file.path) {
      const isEmptied = isEmpty(own, head) && !isDeepStrictEqual(base.config, head.config);
      return { ...found, configFate: isEmptied ? "emptied" : "kept" };
    }
    return { ...found, configFate: movedTo ? "moved" : "deleted", movedTo };
  } catch (error) {
    if (!(error instanceof CheckError)) throw error;
    const reason = `The config on ${quoted(name)} sets the limits, and it is wrong. Mend it in a change of its own. ${error.message}`;
    const { failOn, onNotChecked, limits, maxJobs } = defaultConfig();
    const base = { ...standIn, config: { ...standIn.config, failOn, onNotChecked, limits, maxJobs } };
    return { base, baseHasConfig: false, configFate: "kept", configProblem: { code: "config", reason } };
  }
}

/** The config that the same command would have found on the base, or else the one that the head's replaces. */
function findConfig({ configPath, configSearch, hasConfig }: Repo, changes: Changes): SourceFile | undefined {
  const { baseFiles, basePaths } = changes;
  const folder = baseFiles.route(configSearch.folder).real ?? configSearch.folder;
  const same = baseFiles.read(
    configSearch.name ? posix.join(folder, configSearch.name) : nearestConfig(baseFiles, folder),
  );
  if (same || !hasConfig) return same;

  // Git sees no rename in a small file that was also edited.
  const names = [CONFIG_NAME, posix.basename(configPath)];
  const deleted = changes.deleted.filter((path) => names.includes(posix.basename(path)));
  const above = deleted.findLast((path) => configPath.startsWith(path.slice(0, -posix.basename(path).length)));
  const path = basePaths.get(configPath) ?? above ?? deleted[0];
  return path === undefined ? undefined : baseFiles.read(path);
}

/** A config that spells out the defaults is edited, not emptied. */
function isEmpty({ bytes }: SourceFile, { config }: Side): boolean {
  return isDeepStrictEqual(config, defaultConfig()) && !/^[^#\n:]*:[ \t]*[^\s#]/m.test(new TextDecoder().decode(bytes));
}
