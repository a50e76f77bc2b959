/** What esbuild needs to make any entry of this project run by itself. */
export const bundling = {
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  legalComments: "none",
  alias: {
    // webhdfs uses this package only to upload, and the package is not valid in strict mode.
    "buffer-stream-reader": "./scripts/no-uploads.cjs",
    // HiveServer2 has no WebSocket transport, and this package looks for two native add-ons outside the bundle.
    "isomorphic-ws": "./scripts/no-websockets.cjs",
  },
  banner: {
    js: [
      'import { createRequire as createBundleRequire } from "node:module";',
      "const require = createBundleRequire(import.meta.url);",
      // The Thrift and WebHDFS clients use deprecated calls that users can do nothing about.
      "process.noDeprecation ||= true;",
    ].join(""),
  },
};
