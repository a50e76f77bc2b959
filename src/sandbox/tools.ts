// Runs the external programs that install a sandbox, such as Maven and javac.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, renameSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { CheckError } from "../errors.js";
import { javaTool } from "./java.js";

const PACKAGES: Record<string, string> = {
  mvn: "Maven, and `mvn` is not on the PATH. Install it: `apt install maven` or `brew install maven`.",
  python3: "pip to fetch Spark, and `python3` is not on the PATH. Install it: `apt install python3-pip`.",
};

export function versionOf(files: string[]): string {
  const contents = Buffer.concat(files.map((file) => readFileSync(file)));
  return createHash("sha256").update(contents).digest("hex").slice(0, 12);
}

export function fetchJars(pom: string, folder: string, onJar: () => unknown): Promise<void> {
  const failure = "Maven could not fetch the sandbox. Check the network and Maven's settings.xml, and try again.";
  const onLine = (line: string): unknown => /Downloaded from .*\.jar /.test(line) && onJar();
  return runTool("mvn", ["-B", "-f", pom, `-Dsandbox.dir=${folder}`, "validate"], folder, failure, onLine);
}

/** Compiles Java sources into the folder `classes`, unless that folder exists already. */
export async function compile(sources: string[], jars: string[], classes: string, javaHome?: string): Promise<void> {
  if (existsSync(classes)) return;
  const draft = mkdtempSync(join(dirname(classes), "compiling-"));
  const options = ["-proc:none", "-nowarn", "-cp", jars.join(delimiter), "-d", draft];
  const failure = "Compiling the sandbox's launcher failed.";
  await runTool(javaTool("javac", javaHome), [...options, ...sources], draft, failure);
  renameSync(draft, classes);
}

export async function runTool(
  tool: string,
  args: string[],
  cwd: string,
  failure: string,
  onLine?: (line: string) => void,
): Promise<void> {
  const child = spawn(tool, args, { cwd, stdio: ["ignore", "pipe", "pipe"] });
  const errors: string[] = [];
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on("line", (line: string) => {
      onLine?.(line);
      if (/error/i.test(line)) errors.push(line);
    });
  }
  const [exitCode] = await once(child, "close").catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT" || !PACKAGES[tool]) throw error;
    throw new CheckError("config", `The sandbox needs ${PACKAGES[tool]}`);
  });
  if (exitCode !== 0) throw new CheckError("config", `${failure} ${errors[0] ?? ""}`.trim());
}
