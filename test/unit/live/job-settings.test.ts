import { expect, test } from "@jest/globals";
import { SettingsTracker } from "../../../src/backends/live/statements/job-settings.js";
import { sparkDialect } from "../../../src/backends/spark/dialect.js";

/** The cores of one write in each of `calls` sessions on Spark, and the settings that could decide its files unseen. */
function launched(pairs, { calls = 1, server = {} } = {}) {
  const settings = new SettingsTracker(
    pairs.map((pair) => `spark.${pair}`.split("=")),
    calls,
  );
  const cores = Array.from({ length: calls }, () => {
    settings.startSession();
    return settings.beforeWrite(sparkDialect, server);
  });
  return [cores[0], settings.unapplied.filter(({ decidesFiles }) => decidesFiles).map(({ key }) => key.slice(6))];
}

test.each([
  [["executor.instances=4", "executor.cores=5", "master=yarn"], 20, []],
  [["executor.instances=4"], 4, []],
  [["cores.max=30", "executor.cores=5"], 30, []],
  [["master=local[8]"], 8, []],
  [["default.parallelism=200", "executor.instances=4", "dynamicAllocation.enabled=true"], 200, []],
  [
    ["executor.instances=4", "dynamicAllocation.enabled=true"],
    undefined,
    ["executor.instances", "dynamicAllocation.enabled"],
  ],
  [["executor.cores=5"], undefined, ["executor.cores"]],
  [["never.heard.of=1"], undefined, ["never.heard.of"]],
  [["executor.memory=8g", "app.name=a", "yarn.queue=b", "hadoop.fs.s3a.secret.key=c"], undefined, []],
])("%j gives %s cores, and leaves %j open", (pairs, cores, open) => {
  expect(launched(pairs)).toEqual([cores, open]);
});

test("executors fix nothing on a server that allocates them dynamically", () => {
  const server = { "spark.dynamicAllocation.enabled": "true" };
  expect(launched(["executor.instances=4"], { server })).toEqual([undefined, ["executor.instances"]]);
});

test("a setting is applied to several calls only if they all have it", () => {
  const [four, nine] = ["executor.instances=4", "executor.instances=9"];
  expect(launched([four, four], { calls: 2 })).toEqual([4, []]);
  for (const pairs of [[four], [four, nine]])
    expect(launched(pairs, { calls: 2 })).toEqual([undefined, ["executor.instances"]]);
});
