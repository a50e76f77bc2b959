import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Progress } from "../words.js";
import { cacheFolder, exclusively, shippedFile } from "./folders.js";
import { javaTool } from "./java.js";
import { compile, fetchJars, runTool, versionOf } from "./tools.js";

/** A build of Hive, and the classes that start it. */
type Distribution = {
  name: string;
  title: string;
  pom: string;
  sources: string[];
  schemaVersion: string;
  /** The JDK that this build needs, if that is not the user's default one. */
  javaHome?: string;
};
type Installation = { classPath: string[]; metastoreSchema: string };

const SCHEMAS = "apache-hive-metastore-4.0.1-bin/scripts/metastore/upgrade/derby";
const TASK_JAR = "tez-tasks.jar";

export const hive4 = (): Distribution => ({
  name: "hive4",
  title: "Hive 4.0.1",
  pom: shippedFile("hive4/pom.xml"),
  sources: [
    "LocalDisk.java",
    "Sandbox.java",
    "hive4/DAGClientImplLocal.java",
    "hive4/RecordedTables.java",
    "hive4/SandboxSlots.java",
  ].map(shippedFile),
  schemaVersion: "4.0.0",
});

/** The folder that holds a build's jars and classes. */
export const folderOf = ({ name, pom }: Distribution): string => join(cacheFolder(), `${name}-${versionOf([pom])}`);

/** All that is fetched of a build. */
export const fetchedPaths = (distribution: Distribution): string[] =>
  ["lib", SCHEMAS, TASK_JAR].map((name) => join(folderOf(distribution), name));

export const isFetched = (distribution: Distribution): boolean => fetchedPaths(distribution).every(existsSync);

/** Fetches the jars and compiles the launcher. Each step is cached by a hash of its input files. */
export async function install(distribution: Distribution, progress: Progress): Promise<Installation> {
  const { title, pom, sources, schemaVersion, javaHome } = distribution;
  const folder = folderOf(distribution);
  const classes = join(folder, `classes-${versionOf(sources)}`);
  await exclusively(folder, async () => {
    if (!isFetched(distribution)) {
      progress(`Fetching ${title} with Maven into ${folder} (about 400 MB, once)`);
      let jars = 0;
      await fetchJars(pom, folder, () => ++jars % 25 === 0 && progress(`Fetched ${jars} of about 400 jars`));
      await splitOffTaskJar(folder);
    }
    await compile(sources, jarsIn(folder), classes, javaHome);
  });
  return {
    classPath: [classes, join(folder, TASK_JAR), ...jarsIn(folder)],
    metastoreSchema: join(folder, SCHEMAS, `hive-schema-${schemaVersion}.derby.sql`),
  };
}

/**
 * Puts DagUtils in a tiny jar of its own. Tez copies the jar that holds this class for every task, and hive-exec is
 * large. The sandbox's tasks run in its own JVM, and need nothing else from the copy.
 */
async function splitOffTaskJar(folder: string): Promise<void> {
  const entry = "org/apache/hadoop/hive/ql/exec/tez/DagUtils.class";
  const [hiveExec = ""] = jarsIn(folder);
  const jar = (...args: string[]): Promise<void> =>
    runTool(javaTool("jar"), [...args, entry], folder, "Preparing the sandbox's jars failed.");
  await jar("xf", hiveExec);
  await jar("cf", TASK_JAR);
}

/** Hive's jars go first, since hive-exec bundles its own builds of classes that other jars hold too. */
function jarsIn(folder: string): string[] {
  const rank = (jar: string): number => (jar.includes("hive-exec") ? 0 : jar.includes("jetty-runner") ? 2 : 1);
  return readdirSync(join(folder, "lib"))
    .sort((a, b) => rank(a) - rank(b) || a.localeCompare(b, "en"))
    .map((jar) => join(folder, "lib", jar));
}
