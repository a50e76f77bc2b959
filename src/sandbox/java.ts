import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { CheckError } from "../errors.js";

const INSTALL_JDK =
  "Install JDK 17 (`apt install openjdk-17-jdk-headless` or `brew install openjdk@17`), and point JAVA_HOME or PATH at it.";

export function javaTool(name: "java" | "javac" | "jar", javaHome = process.env.JAVA_HOME): string {
  return javaHome ? join(javaHome, "bin", name) : name;
}

/** Requires JDK 11 to 22: the JVM's options need 11, and Hadoop 3.3 calls security methods that JDK 23 removed. */
export function requireJdk(): void {
  const { stdout, stderr } = spawnSync(javaTool("javac"), ["-version"], { encoding: "utf8" });
  const version = /javac (?:1\.)?(\d+)/.exec(`${stdout}${stderr}`)?.[1];
  if (!version) throw new CheckError("config", `The sandbox needs a JDK, and found none. ${INSTALL_JDK}`);
  if (Number(version) < 11 || Number(version) > 22) {
    throw new CheckError("config", `The sandbox cannot run on JDK ${version}. ${INSTALL_JDK}`);
  }
}
