// The sandbox's NameNode, behind a proxy that makes it behave as other releases and gateways do.
import { afterAll, afterEach, beforeAll, expect, test } from "@jest/globals";
import { WebHdfs } from "../../../src/cluster/storage/webhdfs.js";
import { FaultProxy } from "../../support/proxy.js";
import { sandbox, sql } from "../../support/warehouse.js";

const ROOT = "/listed";
const ODD = ["at=10%3A00", "word=a+b"];
let proxy;
let webHdfs;

const rewrite = (pattern, replacement) => {
  proxy.choose = (request) => Buffer.from(request.replace(pattern, replacement), "latin1");
};
const decodeTwice = () => rewrite(/%25|%2B/g, (escaped) => (escaped === "%25" ? "%" : "%20"));
const pathsIn = async (directory) => (await webHdfs.list(directory))?.map(({ path }) => path);

beforeAll(async () => {
  const { port } = new URL((await sandbox()).webhdfs);
  proxy = await new FaultProxy(() => Number(port)).start();
  webHdfs = new WebHdfs({ urls: [`http://127.0.0.1:${proxy.port}`], user: "hive", callTimeoutSeconds: 60 });
  await sql(ODD.map((name) => `dfs -mkdir -p ${ROOT}/${name}/n=1; dfs -touchz ${ROOT}/${name}/n=1/part;`).join(""));
});
afterEach(() => proxy.heal());
afterAll(() => {
  webHdfs.close();
  proxy.stop();
  return sql(`dfs -rm -r ${ROOT}`);
});

test.each(ODD)("%s is listed, and only what is missing beside or under it is missing", async (name) => {
  const directories = [name, `${name}/n=1`, `${name}/n=2`, `${name}0`, `gone/${name}`];
  const listed = await Promise.all(directories.map((directory) => pathsIn(`${ROOT}/${directory}`)));
  expect(listed).toEqual([["n=1/part"], ["part"], undefined, undefined, undefined]);
});

test.each(["", ...ODD.flatMap((name) => [name, `${name}/n=1`])])(
  "a server that decodes twice does not make /%s seem empty",
  async (directory) => {
    decodeTwice();
    await expect(pathsIn(`${ROOT}/${directory}`)).rejects.toThrow(/loses names that hold % or \+/);
  },
);

test("a server that refuses pages is listed whole", async () => {
  rewrite(/LISTSTATUS_BATCH/i, "UNKNOWN");
  expect(await pathsIn(ROOT)).toEqual(ODD.map((name) => `${name}/n=1/part`));
});

test.each([200, 404])("an empty reply with HTTP %i is not an empty or a missing directory", async (status) => {
  proxy.choose = () => status;
  await expect(pathsIn(ROOT)).rejects.toThrow(/WebHDFS/);
});
