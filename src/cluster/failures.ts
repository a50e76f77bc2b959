// Turns failures of the network and of signing in into messages that name the likely cause.
import { CheckError } from "../errors.js";
import type { Endpoint } from "./url.js";

/** The server could not be reached and did nothing. The cause may be temporary, so it is safe to try again. */
export class Unreachable extends CheckError {
  constructor(reason: string) {
    super("connection", reason);
  }
}

export class HungUp extends Unreachable {}

/** The server was reached, and the account was not let in. */
export class SignInError extends CheckError {
  constructor(reason: string) {
    super("connection", reason);
  }
}

/** Once a sign-in is refused, later attempts fail at once with that error, since retries can lock an account. */
export class SignInLatch {
  private refusal?: SignInError;

  async attempt<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.refusal) throw this.refusal;
    return work().catch((error: unknown) => {
      if (error instanceof SignInError) this.refusal = error;
      throw error;
    });
  }
}

type Cause = { code?: string; message?: string; statusCode?: number; response?: { headers: Record<string, string> } };

export const NO_TLS = "does not speak TLS. Take ssl=true out of the URL.";
const NO_HTTP = "does not speak plain HTTP. Take transportMode=http out of the URL or, if it uses TLS, add ssl=true.";
const UNTRUSTED = /^(?:UNABLE_TO_(?:VERIFY|GET_ISSUER)|.*SELF_SIGNED|CERT_(?:UNTRUSTED|SIGNATURE))/;

/** What is wrong with the server's TLS, as the end of a sentence that starts with its name. */
export function tlsFault({ code = "" }: Cause): string | undefined {
  if (UNTRUSTED.test(code))
    return "has a certificate that no trusted CA signed. Name your CA's file in the Hive URL's sslTrustStore, or in NODE_EXTRA_CA_CERTS.";
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID") return "has a certificate for another host. Use the name that is on it.";
  if (/^CERT_(?:HAS_EXPIRED|NOT_YET)/.test(code)) return "has a certificate that is out of date. Have it renewed.";
  return undefined;
}

export const serverName = ({ host, port }: Endpoint): string => `HiveServer2 at ${host}:${port}`;

/** The error for a closed connection. `isOpen` means that the server had answered before, so the URL is right. */
export function hungUp(endpoint: Endpoint, isOpen: boolean): CheckError {
  const { transport, tls, signIn } = endpoint;
  const sent = [`transportMode=${transport}`, `ssl=${tls}`, signIn.kind === "none" ? "auth=noSasl" : "no auth=noSasl"];
  const hint = isOpen
    ? "Check that it is still running, and run the check again."
    : `Check that it is running, and that it takes what the URL has: ${sent.join(", ")}.`;
  return new HungUp(`${serverName(endpoint)} closed the connection. ${hint}`);
}

export function failureAt(endpoint: Endpoint, error: unknown, isOpen: boolean): CheckError {
  if (error instanceof CheckError) return error;
  const cause = error as Cause;
  const { code = "", message = "", statusCode } = cause;
  const name = serverName(endpoint);
  const lasting = (text: string): CheckError => new CheckError("connection", `${name} ${text}`);
  const fault = tlsFault(cause);
  if (fault) return lasting(fault);
  if (/WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG|^EPROTO$/.test(code)) return lasting(NO_TLS);
  if (code.startsWith("HPE_") && !isOpen) return lasting(NO_HTTP);
  if (code === "ECONNRESET" || code === "EPIPE") return hungUp(endpoint, isOpen);
  if (code === "ECONNREFUSED")
    return new Unreachable(`${name} refused the connection. Check the URL, and that it is running.`);
  if (code === "ENOTFOUND") return lasting("was not found. Check the URL's host.");
  if (statusCode === 401 || statusCode === 403)
    return refusedSignIn(endpoint, cause.response?.headers["www-authenticate"]);
  if (statusCode === 404 || statusCode === 405)
    return lasting(`has nothing at ${endpoint.httpPath}. Check the URL's httpPath.`);
  if (statusCode)
    return new Unreachable(`${name} answered with HTTP ${statusCode}. Check it, and any gateway before it.`);
  const detail = message.replace(/[^ -~]/g, "").slice(0, 200) || code;
  return lasting(`could not be used (${detail}). Check the URL's host and its transportMode, auth and ssl options.`);
}

/** `detail` is what the server said, or the way of signing in that it asked for. */
export function refusedSignIn(endpoint: Endpoint, detail = ""): SignInError {
  const usesKerberos = endpoint.signIn.kind === "kerberos";
  const refused = (advice: string): SignInError =>
    new SignInError(`${serverName(endpoint)} refused the sign-in. ${advice}`);
  if (!usesKerberos && /^Negotiate|mechanism type PLAIN/.test(detail))
    return refused("It wants Kerberos: add its `principal` to the URL.");
  if (/mechanism type GSSAPI/.test(detail)) return refused("It does not take Kerberos: remove the URL's `principal`.");
  if (usesKerberos) return refused("Check the URL's `principal`, and the ticket with klist.");
  // Over HTTP, Hive does not say which way of signing in it wanted.
  const or = endpoint.transport === "http" ? " If it wants Kerberos, add its `principal` to the URL." : "";
  return refused(`Check the user and the password.${or}`);
}
