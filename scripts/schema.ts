// Rewrites writegate.schema.json from the config's own schema.
import { writeFileSync } from "node:fs";
import { jsonSchema } from "./json-schema.js";

writeFileSync("writegate.schema.json", jsonSchema());
