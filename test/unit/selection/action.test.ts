import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "@jest/globals";
import { GitHub } from "../../support/github.js";
import { Repository } from "../../support/repository.js";
import { changed, insert } from "./selecting.js";

let github: GitHub;
beforeEach(async () => {
  github = await GitHub.start();
});
afterEach(() => github.stop());

test("the Action checks under the config that a pull request deletes", async () => {
  const base = { "etl/gate.yml": "jobs: [{ files: '*.sql' }]", "etl/a.sql": insert("a", "true") };
  const origin = changed(base, { "etl/gate.yml": null, "etl/a.sql": insert("a", "false") });
  const { code, report } = await github.runAction(github.pullRequest(origin), { inputs: { config: "etl/gate.yml" } });
  expect([code, report.jobs]).toMatchObject([2, [{ path: "etl/a.sql", verdict: "not-checked" }]]);
  expect(github.comments).toMatchObject([{ body: expect.stringContaining("is deleted") }]);
});

test("the Action fetches the base's commit of a shallow submodule, and so passes a harmless bump", async () => {
  const submodule = ["-c", "protocol.file.allow=always", "submodule"];
  const library = Repository.with({ "q.hql": insert("a", "true") });
  const origin = Repository.with({ "writegate.yml": "failOn: any" });
  origin.git(...submodule, "add", `file://${library.root}`, "lib");
  origin.git("branch", "--force", "main", origin.commit());
  library.commit({ "notes.txt": "1" });
  new Repository(join(origin.root, "lib")).git("pull");
  origin.commit();

  const event = github.pullRequest(origin);
  event.workspace.git(...submodule, "update", "--init", "--depth=1");
  const { code, report } = await github.runAction(event);
  expect([code, report.jobs, report.warnings]).toEqual([0, [], []]);
});
