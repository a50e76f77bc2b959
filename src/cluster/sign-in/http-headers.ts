import type { HiveServer } from "../endpoint.js";
import { type Endpoint, pairsOf } from "../url.js";
import { startKerberos } from "./kerberos.js";

type HeaderMap = HiveServer["headers"];

const COOKIE_ATTRIBUTE = /^(?:path|domain|expires|max-age|secure|httponly|samesite|version|comment)$/i;

export const basicAuthorization = (user = "anonymous", password = "anonymous"): string =>
  `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;

/** Builds a Cookie header from Set-Cookie lines, with the latest value of each cookie. */
export function cookieFrom(lines: string[]): string {
  const pairs = Object.entries(pairsOf(lines.join(";").replace(/;\s+/g, ";")));
  return pairs.flatMap(([name, value]) => (COOKIE_ATTRIBUTE.test(name) ? [] : `${name}=${value}`)).join("; ");
}

/** Updates, before each call, the headers object that hive-driver reuses for all its calls. */
export async function renewHeaders(headers: HeaderMap, { signIn }: Endpoint, server: HiveServer): Promise<void> {
  // hive-driver appends every Set-Cookie. A load balancer that sends one each time would soon overflow the header.
  if (headers.cookie) headers.cookie = cookieFrom([headers.cookie]);
  // A server accepts each Kerberos token only once, so every call gets a new one.
  headers.Authorization =
    signIn.kind === "kerberos"
      ? `Negotiate ${(await startKerberos(signIn.service, server)).token}`
      : basicAuthorization(server.user, server.password);
}
