import { existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Progress } from "../words.js";
import { cacheFolder, exclusively, shippedFile } from "./folders.js";
import { type Launch, OPENED_MODULES } from "./jvm.js";
import { compile, fetchJars, runTool, versionOf } from "./tools.js";

/** Not the latest patch release, because Delta 3.3 cannot replace a table on Spark 3.5.10. */
const VERSION = "3.5.5";
const ALSO_OPENED = ["sun.nio.ch", "sun.nio.cs", "sun.security.action", "sun.util.calendar", "java.lang.invoke"];

/** Installs Spark if needed, and says how to start it in `home`. `moreSettings` files override the shipped one. */
export async function sparkLaunch(home: string, progress: Progress, moreSettings: string[] = []): Promise<Launch> {
  const [pom, sources] = [shippedFile("spark/pom.xml"), [shippedFile("spark/SparkSandbox.java")]];
  const folder = join(cacheFolder(), `spark-${VERSION}-${versionOf([pom])}`);
  const classes = join(folder, `classes-${versionOf(sources)}`);
  const jars = (): string[] => readdirSync(join(folder, "lib")).map((jar) => join(folder, "lib", jar));
  await exclusively(folder, async () => {
    if (!existsSync(join(folder, "fetched"))) {
      progress(`Fetching Iceberg, Delta and Hudi with Maven into ${folder} (about 160 MB, once)`);
      await fetchJars(pom, folder, () => {});
      progress(`Fetching Spark ${VERSION} with pip (about 320 MB, once)`);
      await fetchSpark(folder);
      writeFileSync(join(folder, "fetched"), "");
    }
    await compile(sources, jars(), classes);
  });
  const opened = [...OPENED_MODULES, ...ALSO_OPENED.map((name) => `--add-opens=java.base/${name}=ALL-UNNAMED`)];
  const settings = [shippedFile("spark/settings.properties"), ...moreSettings];
  // Hudi's jar goes last on the class path, since it bundles its own builds of classes that Spark has too.
  const isHudi = (jar: string): number => Number(jar.includes("hudi-"));
  return {
    home,
    classPath: [classes, ...jars().sort((a, b) => isHudi(a) - isHudi(b))],
    args: [...opened, "SparkSandbox", home, ...settings],
    env: { HUDI_CONF_DIR: join(home, "conf"), SPARK_LOCAL_IP: "127.0.0.1" },
  };
}

/** Takes Spark's jars from the pyspark package. Python is needed only for this download. */
async function fetchSpark(folder: string): Promise<void> {
  const name = `pyspark-${VERSION}`;
  const failure = "pip could not fetch Spark. Check the network and pip's settings, and try again.";
  await runTool("python3", ["-m", "pip", "download", "--no-deps", `pyspark==${VERSION}`], folder, failure);
  const unpack = ["xzf", `${name}.tar.gz`, "-C", "lib", "--strip-components=3", `${name}/deps/jars`];
  await runTool("tar", unpack, folder, "Unpacking Spark failed.");
  rmSync(join(folder, `${name}.tar.gz`));
}
