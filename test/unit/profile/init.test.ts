import { expect, test } from "@jest/globals";
import { parse } from "yaml";
import { Repository } from "../../support/repository.js";

const JOB = { "etl/a.hql": "INSERT OVERWRITE TABLE a.b SELECT * FROM a.c" };
const stepsOf = (repository, name) => {
  const { jobs, on } = parse(repository.read(`.github/workflows/${name}.yml`));
  return { ...Object.values(jobs)[0], on };
};

test("`init --profile` writes a check that needs no secret, and a workflow that takes the profile", async () => {
  const repository = Repository.with(JOB);
  const { stdout } = await repository.writegate([
    "init",
    "--profile",
    "--action",
    "acme/writegate@v1",
    "--config",
    "etl/writegate.yml",
  ]);
  const path = "etl/writegate.profile.json";
  expect(stdout).toContain(`writegate profile --out ${path}`);
  expect(parse(repository.read("etl/writegate.yml")).profile).toBe("writegate.profile.json");

  expect(repository.read(".github/workflows/writegate.yml")).not.toContain("secrets");
  expect(stepsOf(repository, "writegate")).toMatchObject({
    "runs-on": "ubuntu-latest",
    on: { push: { paths: [path] } },
    steps: [{}, { uses: "acme/writegate@v1", with: { config: "etl/writegate.yml" } }],
  });
  const taking = stepsOf(repository, "writegate-profile");
  expect(Object.keys(taking.on)).toEqual(["schedule", "workflow_dispatch"]);
  expect(taking.steps[1].with).toMatchObject({
    "take-profile": path,
    "hive-url": expect.stringContaining("secrets.HIVE_URL"),
  });
});

test("`init --profile` says what to change in the files that it keeps", async () => {
  const repository = Repository.with(JOB);
  await repository.writegate(["init"]);
  const { stdout } = await repository.writegate(["init", "--profile"]);
  expect(stdout).toContain("In writegate.yml, add `profile: writegate.profile.json`.");
  expect(stdout).toContain("Wrote .github/workflows/writegate-profile.yml.");
});
