import type { SqlSession } from "../cluster/session.js";
import { openSession } from "../cluster/thrift/open-session.js";
import { parseHiveUrl } from "../cluster/url.js";
import type { RunningSandbox } from "./server.js";

export const SANDBOX_USER = "hive";

/** A session with no guard. It can only reach the embedded Hive, which holds nothing of production. */
export async function inSandboxSession<Result>(
  { url }: RunningSandbox,
  work: (session: SqlSession) => Promise<Result>,
): Promise<Result> {
  const timeouts = { callTimeoutSeconds: 300, statementTimeoutSeconds: 3600 };
  const session = await openSession({ ...parseHiveUrl(url), user: SANDBOX_USER, ...timeouts });
  try {
    return await work(session);
  } finally {
    await session.close();
  }
}
