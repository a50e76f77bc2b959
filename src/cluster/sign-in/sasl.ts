// Thrift's SASL handshake. hive-driver's own is not used: it mistakes a reply that arrives in pieces for a refusal, and
// hides the reply of a port that speaks another protocol.
import { once } from "node:events";
import type { Socket } from "node:net";
import { CheckError } from "../../errors.js";
import type { HiveServer } from "../endpoint.js";
import { refusedSignIn, SignInError, serverName } from "../failures.js";
import { wrongProtocol } from "../thrift/protocol.js";
import type { Endpoint } from "../url.js";
import { startKerberos } from "./kerberos.js";

const [START, OK, BAD, ERROR, COMPLETE] = [1, 2, 3, 4, 5];
const HEADER_BYTES = 5;
const NO_PROTECTION = 1;

export async function signInBySasl(socket: Socket, endpoint: Endpoint, server: HiveServer): Promise<void> {
  const send = (status: number, body: Buffer): void => {
    const header = Buffer.alloc(HEADER_BYTES, status);
    header.writeUInt32BE(body.length, 1);
    socket.write(Buffer.concat([header, body]));
  };
  const exchange = async (token: string | null): Promise<string> => {
    send(OK, Buffer.from(token ?? "", "base64"));
    return (await receive(socket, endpoint)).toString("base64");
  };
  if (endpoint.signIn.kind !== "kerberos") {
    send(START, Buffer.from("PLAIN"));
    // Hive refuses an empty password even if it does not check passwords, so a placeholder is sent.
    const credentials = `\0${server.user || "anonymous"}\0${server.password || "anonymous"}`;
    await exchange(Buffer.from(credentials).toString("base64"));
    return;
  }
  const { context, token } = await startKerberos(endpoint.signIn.service, server);
  send(START, Buffer.from("GSSAPI"));
  let challenge = await exchange(token);
  while (!context.contextComplete) challenge = await exchange(await context.step(challenge));
  const offer = await context.unwrap(challenge);
  if (!((Buffer.from(offer, "base64")[0] ?? 0) & NO_PROTECTION)) {
    const advice = "Use its HTTP transport, or have `auth` added to hive.server2.thrift.sasl.qop and use TLS.";
    const cause = "insists on saslQop auth-int or auth-conf, which is not supported";
    throw new SignInError(`${serverName(endpoint)} ${cause}. ${advice}`);
  }
  await exchange(await context.wrap(offer, {}));
}

/** Waits for the server's next SASL message and returns its body. If the socket dies, `Connection` fails the call. */
async function receive(socket: Socket, endpoint: Endpoint): Promise<Buffer> {
  let bytes = Buffer.alloc(0);
  const collect = (chunk: Buffer): void => {
    bytes = Buffer.concat([bytes, chunk]);
  };
  socket.on("data", collect);
  try {
    while (bytes.length < HEADER_BYTES || bytes.length < HEADER_BYTES + bytes.readUInt32BE(1)) {
      await once(socket, "data");
      const status = bytes[0] ?? 0;
      if (status >= OK && status <= COMPLETE) continue;
      const advice = "does not speak SASL. Check the port, or add auth=noSasl to the URL.";
      throw wrongProtocol(endpoint, status) ?? new CheckError("connection", `${serverName(endpoint)} ${advice}`);
    }
  } finally {
    socket.off("data", collect);
  }
  const body = bytes.subarray(HEADER_BYTES);
  if (bytes[0] === BAD || bytes[0] === ERROR) throw refusedSignIn(endpoint, body.toString());
  return body;
}
