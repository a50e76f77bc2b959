import { z } from "zod";
import { configSchema } from "../src/config/schema.js";

/** The config's JSON Schema, for completion in editors. It uses draft 7, the version that editors support best. */
export function jsonSchema(): string {
  const schema = z.toJSONSchema(configSchema, { io: "input", target: "draft-7" });
  return `${JSON.stringify({ title: "writegate.yml", ...schema }, undefined, 2)}\n`;
}
