import { isJob } from "../config/jobs.js";
import { loosenings } from "../config/loosening.js";
import type { Comparison } from "./comparison.js";
import type { Side } from "./project.js";
import { basePathOf } from "./versions.js";

/** Whatever could turn a check green, now or after the merge. `head` has the change's own config. */
export function configChanges(head: Side, comparison: Comparison, unlisted: string[]): string[] {
  const { base, name, configFate, baseConfigPath, movedTo, basePaths } = comparison;
  if (comparison.configProblem) {
    return [
      `The config on \`${name}\` is wrong, so the default policy holds, and this change's edits to it cannot be listed.`,
    ];
  }
  if (configFate === "added")
    return [`\`${name}\` has no config, so this change's serves for both sides, without its \`allow\`.`];
  const where = movedTo === undefined ? "" : ` to \`${movedTo}\``;
  const fate = `\`${baseConfigPath}\` is ${configFate}${where}. All of it stays in force until the merge.`;
  if (configFate === "deleted" || configFate === "emptied") return [fate];

  const renamed = new Set(basePaths.values());
  const isGone = (path: string) =>
    isJob(base, path) && !renamed.has(path) && head.files.route(path).real === path && !basePaths.has(path);
  const added = unlisted.find((path) => basePaths.get(path) === undefined);
  const gone = added && [...comparison.changed].find(isGone);
  const jobs = head.files.where((path) => isJob(head, path) || formerPath(path, comparison) !== undefined);
  const paths = jobs.map((path) => ({ path, basePath: formerPath(path, comparison) ?? basePathOf(path, comparison) }));
  return [
    ...(configFate === "moved" ? [fate] : []),
    // Git sees no rename in a file that was rewritten.
    ...(gone ? [`The job \`${gone}\` is gone, and \`jobs\` does not take the new \`${added}\`.`] : []),
    ...loosenings(base, head, paths),
  ];
}

/** The file's path in the base, if it was a job there. */
export function formerPath(path: string, { base, basePaths }: Comparison): string | undefined {
  const basePath = basePaths.has(path) ? basePaths.get(path) : path;
  return basePath !== undefined && isJob(base, basePath) ? basePath : undefined;
}
