import { createRequire } from "node:module";

const { default: TestRunner } = createRequire(import.meta.url)("jest-runner");

/** Runs one test file at a time: they share a sandbox, and some compare all of production before and after. */
export default class SerialRunner extends TestRunner {
  isSerial = true;
}
