// Tells what a port speaks from its first byte, so that a wrong transport can be named.
import { once } from "node:events";
import { connect } from "node:net";
import { CheckError } from "../../errors.js";
import { NO_TLS, nameOf } from "../failures.js";
import type { Endpoint } from "../url.js";

const TLS_ALERT = 0x15;
const SASL_REFUSALS = [3, 4];
/** Starts a SASL handshake with a mechanism that no server has. It holds no credentials. */
const GREETING = Buffer.from([1, 0, 0, 0, 1, 0x3f]);
const PATIENCE_MS = 2000;

/** `byte` is the first of the answer to a SASL greeting that was sent with no TLS, or inside it. */
export function wrongProtocol(endpoint: Endpoint, byte: number | undefined): CheckError | undefined {
  const [isHttp, isSasl] = [byte === "H".charCodeAt(0), SASL_REFUSALS.includes(byte ?? 0)];
  const wrong = (text: string): CheckError => new CheckError("connection", `${nameOf(endpoint)} ${text}`);
  if (isHttp && endpoint.transport !== "http") return wrong("speaks HTTP. Add transportMode=http to the URL.");
  if (byte === TLS_ALERT && !endpoint.tls) return wrong("speaks TLS. Add ssl=true to the URL.");
  if (isSasl && endpoint.transport === "http")
    return wrong("speaks the binary transport. Take transportMode=http out of the URL.");
  if (isSasl && endpoint.signIn.kind === "none") return wrong("speaks SASL. Take auth=noSasl out of the URL.");
  return undefined;
}

/** For a server that hung up without a word. */
export async function probeProtocol(endpoint: Endpoint): Promise<CheckError | undefined> {
  const socket = connect(endpoint.port, endpoint.host).on("error", () => {});
  socket.write(GREETING);
  const closed = new AbortController();
  socket.setTimeout(PATIENCE_MS, () => socket.destroy()).on("close", () => closed.abort());
  const [answer] = await once(socket, "data", { signal: closed.signal }).catch(() => []);
  socket.destroy();
  const byte = (answer as Buffer | undefined)?.[0];
  if (endpoint.tls && ["H".charCodeAt(0), ...SASL_REFUSALS].includes(byte ?? 0))
    return new CheckError("connection", `${nameOf(endpoint)} ${NO_TLS}`);
  return wrongProtocol(endpoint, byte);
}
