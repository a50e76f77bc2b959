import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { compareWith } from "../../src/changes/comparison.js";
import { findProject } from "../../src/changes/project.js";
import { selectJobs } from "../../src/changes/select.js";
import { Repository } from "../support/repository.js";

export const insert = (table, where = "dt = '${dt}'") =>
  `INSERT OVERWRITE TABLE dw.${table}\nSELECT id, name, amount\nFROM ods.events\nWHERE ${where};\n`;

export function select(repository, { paths = undefined, config = undefined, from = "." } = {}) {
  const project = findProject(join(repository.root, from), config);
  const comparison = compareWith(project, undefined, paths);
  const ground = { database: "default", allow: comparison.base.config.allow };
  return selectJobs({ project, comparison, paths, vars: {}, ground, today: "2026-03-02" });
}

export const fates = ({ jobs }) =>
  jobs.map((job) => `${job.path} ${job.run ? (job.run.base ? "runs" : "is new") : job.skip ? "skips" : "cannot"}`);

export const link = (target) => ({ target });

/** Puts each file or `link` in the place of whatever is there. `null` only removes it. */
export function lay(repository, files) {
  for (const [path, content] of Object.entries(files)) {
    const file = join(repository.root, path);
    rmSync(file, { recursive: true, force: true });
    if (content === null) continue;
    mkdirSync(dirname(file), { recursive: true });
    if (content.target) symlinkSync(content.target, file);
    else repository.write({ [path]: content });
  }
  return repository;
}

/** `base` is committed on `main`, and `changes` on the branch. */
export function changed(base, changes) {
  const repository = lay(new Repository(), base);
  repository.git("init", "--initial-branch=main");
  repository.commit();
  repository.git("switch", "--create", "change");
  lay(repository, changes).commit();
  return repository;
}
