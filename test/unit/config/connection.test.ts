import { expect, test } from "@jest/globals";
import {
  clusterSettings,
  connectionFrom,
  keepCredentialsFrom,
  withoutSecrets,
} from "../../../src/config/connection.js";
import { defaultConfig } from "../../../src/config/parse.js";

const hive = { ...defaultConfig().hive, url: "jdbc:hive2://file:1", user: "file", webhdfs: ["http://file:2"] };
const settings = (env, inputs = {}) => clusterSettings(hive, connectionFrom(env, inputs), () => []);

test("inputs win over the environment, and that over the file", () => {
  const env = {
    WRITEGATE_HIVE_URL: "jdbc:hive2://env:1",
    WRITEGATE_HIVE_USER: "env",
    WRITEGATE_WEBHDFS_URL: "http://a:1, http://b:1",
  };
  expect(settings(env, { url: "sandbox", user: "" })).toMatchObject({
    url: "sandbox",
    user: "env",
    webhdfs: ["http://a:1", "http://b:1"],
  });
  expect(settings({ WRITEGATE_HIVE_URL: "" })).toMatchObject({ url: hive.url, user: "file", webhdfs: hive.webhdfs });
});

test("with no URL there is no cluster", () => {
  expect(clusterSettings(defaultConfig().hive, {}, () => [])).toBeUndefined();
});

test("an untrusted config's URLs get no credentials", () => {
  const guarded = (connection) => {
    const kept = keepCredentialsFrom(hive, connection);
    return clusterSettings(kept.hive, kept.connection, () => []);
  };
  expect(guarded({ user: "ci", password: "hunter2" })).toMatchObject({
    url: hive.url,
    user: "file",
    password: undefined,
  });
  expect(guarded({ url: "jdbc:hive2://input:1", password: "hunter2" })).toMatchObject({
    password: "hunter2",
    webhdfs: [],
  });
});

test("an untrusted config's URLs are not shown the runner's ticket, nor a token", () => {
  const kept = (connection) => keepCredentialsFrom(hive, connection).connection;
  expect(kept({})).toEqual({ withoutTicket: true });
  expect(kept({ token: "abc" })).toEqual({ withoutTicket: true });
  expect(kept({ url: "jdbc:hive2://input:1" })).toMatchObject({ withoutTicket: true });
  expect(kept({ url: "jdbc:hive2://input:1", webhdfs: "http://input:2" }).withoutTicket).toBeUndefined();
});

test("secrets are hidden wherever they were given", () => {
  const connection = {
    password: "one1",
    url: "jdbc:hive2://h:1/d;password=two%402;ssl=true",
    webhdfs: "http://u:three3@h:1?delegation=four4",
  };
  expect(withoutSecrets("one1 two%402 two@2 three3 four4 h:1", connection)).toBe("*** *** *** *** *** h:1");
});
