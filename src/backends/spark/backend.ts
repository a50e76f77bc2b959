import type { Backend } from "../live/method/backend.js";
import { sparkFixes } from "./fixes.js";
import { SparkMethod } from "./method.js";

export const sparkBackend = (): Backend => ({
  methodFor: async (_, __, options) => new SparkMethod(options),
  sampleMayHelp: () => false,
  proposeFixes: sparkFixes,
  sharedTables: () => [],
});
