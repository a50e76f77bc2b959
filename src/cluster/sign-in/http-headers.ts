import type { HiveServer } from "../endpoint.js";
import type { Endpoint } from "../url.js";
import { pairsOf } from "../url.js";
import { startKerberos } from "./kerberos.js";

const COOKIE_ATTRIBUTE = /^(?:path|domain|expires|max-age|secure|httponly|samesite|version|comment)$/i;

export const basicAuthorization = (user = "anonymous", password = "anonymous"): string =>
  `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;

/** The latest value of each cookie, from Set-Cookie lines. */
export function cookieFrom(lines: string[]): string {
  const pairs = Object.entries(pairsOf(lines.join(";").replace(/;\s+/g, ";")));
  return pairs.flatMap(([name, value]) => (COOKIE_ATTRIBUTE.test(name) ? [] : `${name}=${value}`)).join("; ");
}

/** Readies the headers, which the driver keeps from call to call, for the next one. */
export async function renewHeaders(
  headers: Record<string, string>,
  { signIn }: Endpoint,
  server: HiveServer,
): Promise<void> {
  // The driver appends every Set-Cookie, and a balancer that sends one each time would soon overflow the header.
  if (headers.cookie) headers.cookie = cookieFrom([headers.cookie]);
  // A server takes each Kerberos token only once.
  headers.Authorization =
    signIn.kind === "kerberos"
      ? `Negotiate ${(await startKerberos(signIn.service, server)).token}`
      : basicAuthorization(server.user, server.password);
}
