import { once } from "node:events";
import { createServer, get } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { freePort } from "../servers/cluster.js";
import { REALM } from "../servers/kdc.js";
import { passwordOf, SecureCluster } from "../servers/secure.js";
import { kerberosPackage } from "../servers/tools.js";
import { scratchContents } from "../support/production.js";
import { FaultProxy } from "../support/proxy.js";
import { Repository, serverFolder } from "../support/repository.js";
import { sandbox, sql, useWarehouse } from "../support/warehouse.js";
import { GATHERED, reportOf, SCATTERED, WORDS } from "../support/words.js";

/** The one that the tests now running use. */
let cluster;
const PRINCIPAL = `principal=hive/_HOST@${REALM}`;
const PASSWORD = { WRITEGATE_HIVE_USER: "ci", WRITEGATE_HIVE_PASSWORD: passwordOf("ci") };

/** As Knox stands before WebHDFS: under a path of its own, and for a password or its session's cookie. */
const gateway = createServer((request, response) => {
  if (request.headers.authorization) gateway.passwords++;
  const path = request.url.replace(/^\/gateway\/cluster(?=\/webhdfs)/, "");
  if (request.headers.authorization === `Basic ${Buffer.from(`ci:${passwordOf("ci")}`).toString("base64")}`)
    response.setHeader("Set-Cookie", "JSESSIONID=ci; HttpOnly");
  else if (request.headers.cookie !== "JSESSIONID=ci")
    return response.writeHead(401, { "WWW-Authenticate": 'BASIC realm="application"' }).end();
  if (path === request.url) return response.writeHead(404).end();
  get(`http://127.0.0.1:${cluster.state.webhdfsPort}${path}&delegation=${cluster.state.token}`, (reply) =>
    reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
  );
});

beforeAll(() => {
  kerberosPackage();
  return once(gateway.listen(0, "127.0.0.1"), "listening");
}, 900_000);
afterAll(() => gateway.close());

const ticket = (lifetime = undefined) => ({ ...cluster.kdc.ticket(lifetime), NODE_PATH: kerberosPackage() });
const at = (port, options = "") => ({
  WRITEGATE_HIVE_URL: `jdbc:hive2://localhost:${cluster.state[port]}/default;${options}`,
});
const trusting = (file) => `ssl=true;sslTrustStore=${cluster.tls(file)};trustStorePassword=changeit`;
const spnego = (secure = false) => ({
  WRITEGATE_WEBHDFS_URL: secure
    ? `https://localhost:${cluster.state.secureWebhdfsPort}`
    : `http://localhost:${cluster.state.webhdfsPort}`,
  WRITEGATE_WEBHDFS_TOKEN: "",
});

const throughGateway = () => ({
  WRITEGATE_WEBHDFS_URL: `http://127.0.0.1:${gateway.address().port}/gateway/cluster/webhdfs/v1`,
  WRITEGATE_WEBHDFS_TOKEN: "",
});

async function writegate(args, env, config = "hive: { callTimeout: 20s }") {
  const files = { "writegate.yml": config, "bad.hql": SCATTERED.sql, "good.hql": GATHERED.sql };
  const webhdfs = { ...spnego(), WRITEGATE_WEBHDFS_TOKEN: cluster.state.token };
  const run = await Repository.with(files).writegate([...args, "--format=json"], { ...webhdfs, ...env });
  for (const secret of [passwordOf("ci"), cluster.state.token]) expect(run.stdout + run.stderr).not.toContain(secret);
  expect(run.stderr).not.toMatch(/^\s+at /m);
  return { code: run.code, ...JSON.parse(run.stdout) };
}

const WAYS_IN = {
  "binary with no SASL": () => at("noSaslPort", "auth=noSasl"),
  "binary with a password, past a server that is down": async () => ({
    ...PASSWORD,
    WRITEGATE_HIVE_URL: `jdbc:hive2://localhost:${await freePort()},localhost:${cluster.state.passwordPort}/`,
  }),
  "binary with a password and TLS, and WebHDFS by HTTPS with a token": () => ({
    ...PASSWORD,
    ...at("passwordTlsPort", trusting("ca.jks")),
    WRITEGATE_WEBHDFS_URL: spnego(true).WRITEGATE_WEBHDFS_URL,
  }),
  "binary with Kerberos, and SPNEGO": () => ({
    ...ticket(),
    ...at("hivePort", `${PRINCIPAL};kerberosAuthType=fromSubject`),
    ...spnego(),
  }),
  "binary with Kerberos and TLS, and SPNEGO by HTTPS": () => ({
    ...ticket(),
    ...at("kerberosTlsPort", `${PRINCIPAL};${trusting("ca.pem")}`),
    ...spnego(true),
  }),
  "HTTP with a password, and WebHDFS behind a gateway": () => ({
    ...PASSWORD,
    ...at("httpPasswordPort", "transportMode=http;httpPath=cliservice"),
    ...throughGateway(),
  }),
  "HTTPS with a password": () => ({
    ...PASSWORD,
    ...at("httpsPasswordPort", `transportMode=http;${trusting("ca.p12")}`),
  }),
  "HTTP with Kerberos": () => ({
    ...ticket(),
    ...at("httpKerberosPort", `transportMode=http;${PRINCIPAL}`),
    ...spnego(),
  }),
  "ZooKeeper, which also gives the principal": () => ({
    ...ticket(),
    ...at("zooKeeperPort", "retries=5;serviceDiscoveryMode=zooKeeper;zooKeeperNamespace=hiveserver2"),
  }),
};

const wrongPassword = { ...PASSWORD, WRITEGATE_HIVE_PASSWORD: "not-the-password" };
const expiredTicket = async () => {
  const env = ticket("2s");
  await sleep(3000);
  return env;
};

const MISTAKES = [
  [
    "a wrong password",
    () => ({ ...wrongPassword, ...at("passwordPort") }),
    /refused the sign-in. Check the user and the password/,
  ],
  [
    "a wrong password by HTTP",
    () => ({ ...wrongPassword, ...at("httpPasswordPort", "transportMode=http") }),
    /Check the user and the password/,
  ],
  ["a wrong CA", () => ({ ...PASSWORD, ...at("passwordTlsPort", trusting("other-ca.pem")) }), /no trusted CA signed/],
  [
    "no CA by HTTPS",
    () => ({ ...PASSWORD, ...at("httpsPasswordPort", "transportMode=http;ssl=true") }),
    /no trusted CA signed/,
  ],
  [
    "no CA for WebHDFS",
    () => ({ ...ticket(), ...at("hivePort", PRINCIPAL), ...spnego(true) }),
    /WebHDFS.*no trusted CA signed/,
  ],
  [
    "another host's certificate",
    () => ({ WRITEGATE_HIVE_URL: `jdbc:hive2://127.0.0.1:${cluster.state.passwordTlsPort}/;${trusting("ca.pem")}` }),
    /certificate for another host/,
  ],
  [
    "a trust store's wrong password",
    () => at("passwordTlsPort", `${trusting("ca.jks")}x`),
    /sslTrustStore .* could not be read/,
  ],
  [
    "an expired ticket",
    async () => ({ ...(await expiredTicket()), ...at("hivePort", PRINCIPAL) }),
    /ticket has expired. Run kinit/,
  ],
  [
    "no ticket",
    () => ({ ...ticket(), KRB5CCNAME: `FILE:${cluster.home}/none`, ...at("hivePort", PRINCIPAL) }),
    /no Kerberos ticket/,
  ],
  [
    "no kerberos package",
    () => ({ ...ticket(), NODE_PATH: "", ...at("hivePort", PRINCIPAL) }),
    /npm install --global kerberos/,
  ],
  [
    "a wrong principal",
    () => ({ ...ticket(), ...at("hivePort", "principal=impala/_HOST") }),
    /KDC does not know impala\/localhost/,
  ],
  ["no principal", () => ({ ...PASSWORD, ...at("hivePort") }), /wants Kerberos/],
  ["no principal by HTTP", () => ({ ...PASSWORD, ...at("httpKerberosPort", "transportMode=http") }), /wants Kerberos/],
  [
    "a needless principal",
    async () => ({ ...ticket(), WRITEGATE_HIVE_URL: `${(await sandbox()).url};principal=hive/localhost` }),
    /does not take Kerberos/,
  ],
  ["a server that encrypts by SASL", () => ({ ...ticket(), ...at("privatePort", PRINCIPAL) }), /insists on saslQop/],
  ["binary for HTTP", () => ({ ...PASSWORD, ...at("httpPasswordPort") }), /speaks HTTP. Add transportMode=http/],
  [
    "HTTP for binary",
    () => ({ ...PASSWORD, ...at("passwordPort", "transportMode=http") }),
    /Take transportMode=http out/,
  ],
  ["no TLS", () => ({ ...PASSWORD, ...at("passwordTlsPort") }), /speaks TLS. Add ssl=true/],
  ["needless TLS", () => ({ ...PASSWORD, ...at("passwordPort", trusting("ca.pem")) }), /does not speak TLS/],
  ["a needless auth=noSasl", () => at("passwordPort", "auth=noSasl"), /Take auth=noSasl out/],
  [
    "a wrong httpPath",
    () => ({ ...PASSWORD, ...at("httpPasswordPort", "transportMode=http;httpPath=hive") }),
    /Check the URL's httpPath/,
  ],
  [
    "a wrong namespace",
    () => at("zooKeeperPort", "serviceDiscoveryMode=zooKeeper;zooKeeperNamespace=x"),
    /zooKeeperNamespace/,
  ],
  [
    "a gateway that would get the password without TLS",
    () => ({ ...PASSWORD, ...at("passwordTlsPort", trusting("ca.pem")), ...throughGateway() }),
    /not sent unencrypted/,
  ],
  [
    "a wrong token",
    () => ({
      ...PASSWORD,
      ...at("passwordPort"),
      WRITEGATE_WEBHDFS_TOKEN: `${cluster.state.token.slice(0, 80)}AAAA${cluster.state.token.slice(84)}`,
    }),
    /WebHDFS.*refused the sign-in/,
  ],
];

describe.each(["hive4", "hive3"])("on %s", (version) => {
  beforeAll(async () => {
    cluster = new SecureCluster(serverFolder(), version);
    useWarehouse((await cluster.start()).access);
    await sql(WORDS);
  }, 900_000);
  afterAll(() => cluster.remove());

  test("the cluster listens on loopback only", () => {
    expect(cluster.listening().length).toBeGreaterThan(10);
    expect(cluster.listening().filter((address) => !address.startsWith("127.0.0.1:"))).toEqual([]);
  });

  test.each(Object.entries(WAYS_IN))("a job passes and another fails through %s", async (_, env) => {
    const { code, jobs } = await writegate(["check", "--all", "--no-fix"], await env());
    expect(jobs).toMatchObject([reportOf(SCATTERED), reportOf(GATHERED)]);
    expect([code, await scratchContents()]).toEqual([1, []]);
  });

  test.each(MISTAKES)("%s is named", async (_, env, cause) => {
    expect(await writegate(["check", "good.hql"], await env())).toMatchObject({
      code: 2,
      jobs: [{ reason: expect.stringMatching(cause) }],
    });
  });

  test("a wrong password is tried once, however many jobs there are", async () => {
    const proxy = await new FaultProxy(() => cluster.state.passwordPort).start();
    let signIns = 0;
    proxy.choose = (request) => {
      if (request.includes(wrongPassword.WRITEGATE_HIVE_PASSWORD)) signIns++;
    };
    await writegate(["check", "--all"], {
      ...wrongPassword,
      WRITEGATE_HIVE_URL: `jdbc:hive2://127.0.0.1:${proxy.port}`,
    });
    proxy.stop();
    gateway.passwords = 0;
    const { jobs } = await writegate(["check", "--all"], {
      ...wrongPassword,
      ...at("noSaslPort", "auth=noSasl"),
      ...throughGateway(),
    });
    expect([signIns, gateway.passwords, jobs.length]).toEqual([1, 1, 2]);
  });

  test("doctor tells signing in from connecting", async () => {
    const { code, steps } = await writegate(["doctor"], { ...wrongPassword, ...at("passwordPort") });
    expect([code, ...steps.slice(0, 3).map(({ status }) => status)]).toEqual([2, "ok", "fail", "skipped"]);
  });
});
