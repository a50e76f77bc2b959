const typescript = {
  extensionsToTreatAsEsm: [".ts"],
  transform: { "\\.ts$": ["ts-jest", { useESM: true }] },
  moduleNameMapper: { "^(\\.{1,2}/.*)\\.js$": "$1" },
};
const onSandbox = {
  ...typescript,
  globalSetup: "<rootDir>/test/support/start-sandbox.js",
  globalTeardown: "<rootDir>/test/support/stop-sandbox.js",
};
const testsIn = (...folders) => folders.map((folder) => `<rootDir>/test/${folder}/*.test.ts`);

export default {
  // One sandbox serves every test, and some tests compare all of production before and after.
  maxWorkers: 1,
  testTimeout: 300_000,
  projects: [
    { ...typescript, displayName: "unit", testMatch: testsIn("unit/**") },
    { ...onSandbox, displayName: "hive", testMatch: testsIn("hive") },
    { ...onSandbox, displayName: "engines", testMatch: testsIn("hive/long", "hive3", "spark", "s3", "secure-cluster") },
  ],
};
