import { createRequire } from "node:module";
import { SignInError } from "../failures.js";

/** The part of the kerberos package's client that is used here. All tokens are in base64. */
type SecurityContext = {
  contextComplete: boolean;
  step(token: string): Promise<string | null>;
  unwrap(token: string): Promise<string>;
  wrap(token: string, options: { user?: string }): Promise<string>;
};

type Kerberos = {
  GSS_MECH_OID_KRB5: number;
  GSS_MECH_OID_SPNEGO: number;
  initializeClient(service: string, options: { mechOID: number }): Promise<SecurityContext>;
};

const INSTALL = "npm install --global kerberos && export NODE_PATH=$(npm root --global)";

/** The kerberos package is native and cannot be bundled. It is loaded on demand, never from the checked repository. */
function load(): Kerberos {
  try {
    return createRequire(import.meta.url)("kerberos");
  } catch (error) {
    const cause = String((error as Error).message).split("\n")[0];
    throw new SignInError(`Kerberos needs the kerberos package (${cause}). Install it with: ${INSTALL}`);
  }
}

/** Starts to sign in to `service`, such as `hive@host`, with the ticket in the cache. */
export async function startKerberos(
  service: string,
  { spnego, withoutTicket }: { spnego?: boolean; withoutTicket?: boolean },
): Promise<{ context: SecurityContext; token: string }> {
  if (withoutTicket) {
    const advice = "Give the URLs as the Action's `hive-url` and `webhdfs-url`.";
    throw new SignInError(`The pull request chose a URL, so this runner's Kerberos ticket is not used. ${advice}`);
  }
  const kerberos = load();
  try {
    const mechOID = spnego ? kerberos.GSS_MECH_OID_SPNEGO : kerberos.GSS_MECH_OID_KRB5;
    const context = await kerberos.initializeClient(service, { mechOID });
    return { context, token: (await context.step("")) ?? "" };
  } catch (error) {
    throw new SignInError(explain(service, (error as Error).message));
  }
}

function explain(service: string, message: string): string {
  if (/expired/i.test(message)) return "The Kerberos ticket has expired. Run kinit again.";
  if (/No (?:Kerberos )?credentials/i.test(message))
    return "There is no Kerberos ticket. Run kinit first, or set KRB5CCNAME to its cache.";
  if (/not found in Kerberos database/i.test(message))
    return `The KDC does not know ${service.replace("@", "/")}. Use the server's full host name, and check \`principal\`.`;
  return `Kerberos gave no ticket for ${service} (${message}). Check krb5.conf, and the ticket with klist.`;
}
