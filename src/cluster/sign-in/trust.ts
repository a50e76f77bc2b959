import { readFileSync } from "node:fs";
import { CheckError } from "../../errors.js";
import type { UrlOptions } from "../url-options.js";

/** The CA certificates in the URL's trust store, as PEM. Undefined without a store: Node's own CAs then apply. */
export async function trustedBy({ sslTrustStore, trustStorePassword }: UrlOptions): Promise<string | undefined> {
  if (!sslTrustStore) return undefined;
  try {
    const store = readFileSync(sslTrustStore);
    if (store.includes("-----BEGIN CERTIFICATE-----")) return store.toString();
    const { default: jks } = await import("jks-js");
    const entries = Object.values(jks.toPem(store, trustStorePassword ?? ""));
    return entries.flatMap(({ ca, cert }) => ca ?? cert ?? []).join("\n");
  } catch (error) {
    const cause = (error as NodeJS.ErrnoException).code ?? (error as Error).message;
    const advice = "It must be a PEM, JKS or PKCS12 file, the last two with their trustStorePassword.";
    throw new CheckError("config", `The sslTrustStore ${sslTrustStore} could not be read (${cause}). ${advice}`);
  }
}
