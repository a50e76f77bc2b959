import { expect, test } from "@jest/globals";
import { endpointsOf } from "../../../src/cluster/endpoint.js";
import { cookieFrom } from "../../../src/cluster/sign-in/http-headers.js";
import { registered } from "../../../src/cluster/thrift/zookeeper.js";
import { parseHiveUrl, sessionStart } from "../../../src/cluster/url.js";
import { clusterSettings } from "../../../src/config/connection.js";
import { Repository } from "../../support/repository.js";

const endpoints = async (url) => endpointsOf(parseHiveUrl(url));

test("reads a URL as Beeline takes it", async () => {
  const url =
    " jdbc:hive2://[::1]:10001/Sales;transportMode=HTTP;password=a=b;http.header.X-Team=etl?tez.queue.name=ci\n";
  expect(parseHiveUrl(url)).toMatchObject({
    password: "a=b",
    headers: { "X-Team": "etl" },
    settings: { "tez.queue.name": "ci" },
  });
  expect(await endpoints(url)).toMatchObject([
    { host: "::1", port: 10001, transport: "http", httpPath: "/cliservice" },
  ]);
  expect(await endpoints("jdbc:hive2://hive")).toMatchObject([{ port: 10000, signIn: { kind: "password" } }]);
});

test("values are percent-decoded, as Beeline decodes them", () => {
  expect(parseHiveUrl("jdbc:hive2://a/;password=p%40ss%3B+100%?tez.queue.name=a%20b")).toMatchObject({
    password: "p@ss;+100%",
    settings: { "tez.queue.name": "a b" },
  });
});

test("each host has a principal of its own, and the old names of options still work", async () => {
  const url =
    "jdbc:hive2://A:1,b:2/;principal=hive/_HOST@R?hive.server2.transport.mode=http;hive.server2.thrift.http.path=p";
  expect(await endpoints(url)).toMatchObject([
    { transport: "http", httpPath: "/p", signIn: { service: "hive@a" } },
    { port: 2, signIn: { service: "hive@b" } },
  ]);
  expect(parseHiveUrl(url).settings).toEqual({});
});

test("the URL's database and variables serve a job, below the config's", async () => {
  const job = `INSERT INTO \${table} SELECT * FROM \${source}`;
  const repository = Repository.with({ "writegate.yml": "vars: { source: b }", "job.hql": job });
  const env = { WRITEGATE_HIVE_URL: "jdbc:hive2://hive/dw#table=t;source=a" };
  const { jobs } = JSON.parse((await repository.writegate(["plan", "--format=json"], env)).stdout);
  expect(jobs[0].statements).toMatchObject([{ reads: ["dw.b"], writes: ["dw.t"] }]);
});

test("Beeline's flags after a URL do not become a job's database", () => {
  expect(sessionStart("jdbc:hive2://a/dw -n ci -p s3cret").database).toBe("default");
});

test("a user in the environment's URL wins over the file's", () => {
  const userWith = (url) => clusterSettings({ user: "file", webhdfs: [] }, { url }, () => []).user;
  expect([userWith("jdbc:hive2://a/;user=url"), userWith("jdbc:hive2://a/")]).toEqual([undefined, "file"]);
});

test.each([
  ["hive:10000;password=s3cret", "does not start with jdbc:hive2://"],
  ["jdbc:hive2:///;password=s3cret", "a host and port"],
  ["jdbc:hive2://a/;password=s3cret;twoWay=true", "does not support `twoWay`."],
  ["jdbc:hive2://a/;wmPool=s3cret;colour=s3cret", "does not support `wmPool`, `colour`."],
  ["jdbc:hive2://a/;password=a;s3cret=b", "the option after the password"],
  ["jdbc:hive2://a/;password=a?s3cret", "`?` as %3F"],
  ["jdbc:hive2://a/;retries=s3cret", "`retries` must be a whole number"],
  ["jdbc:hive2://a/;password=s3cret;kerberosAuthType=fromSubject", "does nothing without a principal"],
  ["jdbc:hive2://a/;password=s3cret;sasl.qop=auth-conf", "`saslQop` must be auth"],
  ["jdbc:hive2://a/;password=s3cret;serviceDiscoveryMode=zooKeeperHA", "`serviceDiscoveryMode` must be one of"],
  ["jdbc:hive2://a/;password=s3cret;principal=ci@R", "must be the server's"],
  ["jdbc:hive2://a/;ssl=s3cret", "one of true, false"],
  ["jdbc:hive2://a/;password=a;s3cret", "has no value"],
  ["'jdbc:hive2://a/;password=s3cret'", "Take away the quotes"],
  ["jdbc:hive2://a/ssl=true;password=s3cret", "not a database's name"],
  ["jdbc:hive2://a/default -n ci -p s3cret", "not a database's name"],
  ["jdbc:hive2://a/;password=s3cret?tez.queue.name=ci;ssl=true", "`ssl` stands among its settings or variables"],
  ["jdbc:hive2://a/;password=s3cret#day=1;principal=hive/a", "`principal` stands among"],
  ["jdbc:hive2://a/;password=a#s3cret;ssl=true", "`#` as %23"],
  ["jdbc:hive2://a/;password=s3cret;ssl=true;ssl=false", "`ssl` twice"],
  ["jdbc:hive2://a/;httpPath=s3cret", "`httpPath` does nothing without transportMode=http"],
  ["jdbc:hive2://a/;sslTrustStore=s3cret", "`sslTrustStore` does nothing without ssl=true"],
  ["jdbc:hive2://a/;ssl=true;trustStorePassword=s3cret", "without sslTrustStore"],
  ["jdbc:hive2://a/;zooKeeperNamespace=s3cret", "without serviceDiscoveryMode"],
  ["jdbc:hive2://a/;auth=ldap;principal=hive/s3cret", "`principal` does nothing with auth=ldap"],
  ["jdbc:hive2://a/;transportMode=http;http.header.Authorization=s3cret", "own sign-in"],
])("refuses %s without quoting it", async (url, cause) => {
  await expect(endpoints(url)).rejects.toThrow(cause);
  await expect(endpoints(url)).rejects.not.toThrow("s3cret");
});

test("reads both forms of a server's record in ZooKeeper", () => {
  const settings = [
    "transport.mode=http",
    "thrift.bind.host=h",
    "thrift.http.port=2",
    "thrift.http.path=p",
    "use.SSL=true",
  ];
  expect(registered(settings.map((setting) => `hive.server2.${setting}`).join(";"))).toEqual({
    address: { host: "h", port: 2 },
    published: { transportMode: "http", httpPath: "p", ssl: "true" },
  });
  expect(registered("old.example.com:10002")).toEqual({
    address: { host: "old.example.com", port: 10002 },
    published: {},
  });
});

test("of a server with both transports, takes the port of the one that the URL asks for", () => {
  const record = "transport.mode=all;thrift.bind.host=h;thrift.port=1;thrift.http.port=2";
  expect([undefined, "binary", "http"].map((wanted) => registered(record, wanted).address.port)).toEqual([1, 1, 2]);
});

test("keeps only the latest value of each cookie", () => {
  expect(cookieFrom(["lb=1; Path=/; HttpOnly", 'hadoop.auth="u=ci&s=x="; Secure', "lb=2"])).toBe(
    'lb=2; hadoop.auth="u=ci&s=x="',
  );
});
