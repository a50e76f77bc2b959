import { isOn, numberOf, type Settings } from "../../../model/settings.js";
import { total } from "../../../numbers.js";
import { combined } from "../tasks/mapreduce.js";

export type Merge = { underBytes: number; toBytes: number; keepsStripes: boolean };

export function mergeOf(settings: Settings, outputFormat: string): Merge {
  const underBytes = numberOf(settings, "hive.merge.smallfiles.avgsize");
  const keepsStripes =
    (/Orc/.test(outputFormat) && isOn(settings, "hive.merge.orcfile.stripe.level")) ||
    (/RCFile/.test(outputFormat) && isOn(settings, "hive.merge.rcfile.block.level"));
  return { underBytes, toBytes: Math.max(underBytes, numberOf(settings, "hive.merge.size.per.task")), keepsStripes };
}

/**
 * What Hive's merge would leave of one partition's files. It is worked out rather than run, because a sample's files
 * always fall under the trigger. `rewritten` gives the size of one file that holds the rows of so many bytes.
 */
export function merged(sizes: number[], merge: Merge, rewritten: (bytes: number) => number): number[] {
  if (sizes.length < 2 || total(sizes) / sizes.length >= merge.underBytes) return sizes;
  return combined(sizes, merge.toBytes).map((files) => (merge.keepsStripes ? total(files) : rewritten(total(files))));
}
