import { getInput } from "@actions/core";
import { type Connection, connectionFrom } from "../config/connection.js";

/** The key of the saved state through which the main step tells the post step of a run that may have left tables. */
export const OPEN_RUN = "open-run";

export function actionConnection(): Connection {
  return connectionFrom(process.env, {
    url: getInput("hive-url"),
    user: getInput("hive-user"),
    password: getInput("hive-password", { trimWhitespace: false }),
    webhdfs: getInput("webhdfs-url"),
    token: getInput("webhdfs-token"),
  });
}
