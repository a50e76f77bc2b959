// Recognises a port's protocol from the first byte of its reply, to tell the user which URL option is wrong.
import { once } from "node:events";
import { connect } from "node:net";
import { CheckError } from "../../errors.js";
import { NO_TLS, serverName } from "../failures.js";
import type { Endpoint } from "../url.js";

const TLS_ALERT = 0x15;
const SASL_REFUSALS = [3, 4];
/** A SASL greeting for a mechanism that no server has. It draws a reply without sending any credentials. */
const GREETING = Buffer.from([1, 0, 0, 0, 1, 0x3f]);
const PROBE_TIMEOUT_MS = 2000;

/** The error for a port that speaks another protocol than the URL says. `byte` starts its reply to a SASL greeting. */
export function wrongProtocol(endpoint: Endpoint, byte: number | undefined): CheckError | undefined {
  const [isHttp, isSasl] = [byte === "H".charCodeAt(0), SASL_REFUSALS.includes(byte ?? 0)];
  const wrong = (text: string): CheckError => new CheckError("connection", `${serverName(endpoint)} ${text}`);
  if (isHttp && endpoint.transport !== "http") return wrong("speaks HTTP. Add transportMode=http to the URL.");
  if (byte === TLS_ALERT && !endpoint.tls) return wrong("speaks TLS. Add ssl=true to the URL.");
  if (isSasl && endpoint.transport === "http")
    return wrong("speaks the binary transport. Take transportMode=http out of the URL.");
  if (isSasl && endpoint.signIn.kind === "none") return wrong("speaks SASL. Take auth=noSasl out of the URL.");
  return undefined;
}

/** After a server has hung up without replying, sends it a greeting to find out which protocol it speaks. */
export async function probeProtocol(endpoint: Endpoint): Promise<CheckError | undefined> {
  const socket = connect(endpoint.port, endpoint.host).on("error", () => {});
  socket.write(GREETING);
  const closed = new AbortController();
  socket.setTimeout(PROBE_TIMEOUT_MS, () => socket.destroy()).on("close", () => closed.abort());
  const [answer] = await once(socket, "data", { signal: closed.signal }).catch(() => []);
  socket.destroy();
  const byte = (answer as Buffer | undefined)?.[0];
  if (endpoint.tls && ["H".charCodeAt(0), ...SASL_REFUSALS].includes(byte ?? 0))
    return new CheckError("connection", `${serverName(endpoint)} ${NO_TLS}`);
  return wrongProtocol(endpoint, byte);
}
