import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePort } from "./cluster.js";
import { onceReady } from "./ready.js";
import { mitKerberos } from "./tools.js";

export const REALM = "WRITEGATE.TEST";

/** MIT's KDC on loopback, with a realm made for the run. */
export class Kdc {
  readonly config;
  private daemon;

  constructor(private readonly folder) {
    this.config = join(folder, "krb5.conf");
  }

  async start() {
    rmSync(this.folder, { recursive: true, force: true });
    mkdirSync(this.folder, { recursive: true });
    const address = `127.0.0.1:${await freePort()}`;
    writeFileSync(
      this.config,
      `[libdefaults]
default_realm = ${REALM}
dns_lookup_kdc = false
dns_lookup_realm = false
dns_canonicalize_hostname = false
qualify_shortname = ""
rdns = false
udp_preference_limit = 1
[kdcdefaults]
kdc_listen = ${address}
kdc_tcp_listen = ${address}
[realms]
${REALM} = {
  kdc = ${address}
  database_name = ${this.folder}/principals
  key_stash_file = ${this.folder}/stash
}
`,
    );
    this.run("sbin/kdb5_util", ["create", "-s", "-P", "master"]);
    const keytabs = { "hive/localhost": "service", "HTTP/localhost": "service", ci: "ci" };
    for (const [principal, keytab] of Object.entries(keytabs)) {
      this.run("sbin/kadmin.local", ["addprinc", "-randkey", principal]);
      this.run("sbin/kadmin.local", ["ktadd", "-k", `${keytab}.keytab`, principal]);
    }
    this.daemon = spawn(join(mitKerberos(), "sbin/krb5kdc"), ["-n"], { env: this.environment, stdio: "ignore" });
    await onceReady(() => this.ticket());
  }

  /** Runs kinit, and gives the environment of a client that holds the ticket. */
  ticket(lifetime = "10h") {
    const cache = `FILE:${this.folder}/ticket-${lifetime}`;
    this.run("bin/kinit", ["-k", "-t", "ci.keytab", "-l", lifetime, "-c", cache, "ci"]);
    return { KRB5_CONFIG: this.config, KRB5CCNAME: cache };
  }

  get pid() {
    return this.daemon.pid;
  }

  stop() {
    this.daemon?.kill();
  }

  private get environment() {
    return { KRB5_CONFIG: this.config, KRB5_KDC_PROFILE: this.config };
  }

  private run(program, args) {
    execFileSync(join(mitKerberos(), program), args, { cwd: this.folder, env: this.environment, stdio: "pipe" });
  }
}
