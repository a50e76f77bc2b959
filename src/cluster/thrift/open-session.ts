import hive from "hive-driver";
import pRetry from "p-retry";
import { CheckError } from "../../errors.js";
import { endpointsOf, type HiveServer } from "../endpoint.js";
import { HungUp, SignInError, serverName, Unreachable } from "../failures.js";
import type { SqlSession } from "../session.js";
import type { Endpoint } from "../url.js";
import { unlessAborted } from "../waiting.js";
import { ThriftConnection } from "./connection.js";
import { probeProtocol } from "./protocol.js";
import { refusalOf } from "./refusals.js";
import { succeeded } from "./replies.js";
import { ThriftSession } from "./thrift-session.js";

const { TProtocolVersion } = hive.thrift.TCLIService_types;
const TRIES = 3;
/** The server that answered last is tried first, so that later sessions do not wait on a silent one before it. */
const lastToAnswer = new WeakMap<HiveServer, string>();

/** Once `signal` aborts, the running statement is cancelled and no other starts. Its reason must be a CheckError. */
export function openSession(server: HiveServer, signal?: AbortSignal): Promise<SqlSession> {
  const shouldRetry = (error: Error): boolean => error instanceof Unreachable;
  // As in Beeline, the URL's `retries` is the total number of tries, the first one included.
  const retries = Number(server.options.retries ?? TRIES) - 1;
  return pRetry(() => onAnyServer(server, signal), { retries, minTimeout: 500, maxTimeout: 2000, shouldRetry, signal });
}

async function onAnyServer(server: HiveServer, signal?: AbortSignal): Promise<SqlSession> {
  let failure: unknown;
  const rank = (endpoint: Endpoint): number => (serverName(endpoint) === lastToAnswer.get(server) ? 0 : 1);
  for (const endpoint of (await unlessAborted(endpointsOf(server), signal)).sort((a, b) => rank(a) - rank(b))) {
    try {
      const session = await onServer(endpoint, server, signal);
      lastToAnswer.set(server, serverName(endpoint));
      return session;
    } catch (error) {
      if (!(error instanceof CheckError) || error instanceof SignInError || signal?.aborted) throw error;
      failure ??= error;
    }
  }
  throw failure;
}

async function onServer(endpoint: Endpoint, server: HiveServer, signal?: AbortSignal): Promise<SqlSession> {
  const connection = new ThriftConnection(endpoint, server);
  const settings = Object.entries(server.settings).map(([key, value]) => [`set:hiveconf:${key}`, value]);
  const proxyUser = Object.entries(server.options).filter(([name]) => name === "hive.server2.proxy.user");
  const request = {
    client_protocol: TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V10,
    username: server.user,
    configuration: Object.fromEntries([...settings, ...proxyUser]),
  };
  try {
    const opening = connection.call((driver) => driver.openSession(request));
    const { status, sessionHandle } = await unlessAborted(opening, signal);
    if (succeeded(status)) return new ThriftSession(connection, sessionHandle, server, signal);
    const cause = refusalOf("run", status.errorMessage).message;
    const advice = "Check the user, and the URL's settings.";
    throw new CheckError("connection", `HiveServer2 opened no session: ${cause} ${advice}`);
  } catch (error) {
    connection.close();
    throw (error instanceof HungUp && (await probeProtocol(endpoint))) || error;
  }
}
