import type { Socket } from "node:net";
import { promisify } from "node:util";
import zookeeper from "node-zookeeper-client";
import { CheckError } from "../../errors.js";
import { Unreachable } from "../failures.js";
import { type Address, pairsOf, parseAddress } from "../url.js";
import type { UrlOptions } from "../url-options.js";
import { within } from "../waiting.js";

type Registered = { address: Address; published: UrlOptions };

/** The HiveServer2 instances that are registered in ZooKeeper under the URL's namespace. */
export async function discover(ensemble: Address[], options: UrlOptions, seconds: number): Promise<Registered[]> {
  const hosts = ensemble.map(({ host, port }) => `${host}:${port}`).join(",");
  const { zooKeeperNamespace: namespace = "hiveserver2", transportMode } = options;
  const root = `/${namespace.replace(/^\/|\/$/g, "")}`;
  const client = zookeeper.createClient(hosts, { sessionTimeout: seconds * 1000 });
  const read = async (): Promise<Registered[]> => {
    const names = await promisify<string, string[]>(client.getChildren.bind(client))(root);
    const servers = names.filter((name) => name.startsWith("serverUri="));
    const dataOf = promisify<string, Buffer | undefined>(client.getData.bind(client));
    // A server may deregister between the listing and this read, so failed reads are skipped.
    const records = await Promise.allSettled(servers.map((name) => dataOf(`${root}/${name}`)));
    return records.flatMap(
      (record) => (record.status === "fulfilled" && registered(String(record.value), transportMode)) || [],
    );
  };
  const silence = `ZooKeeper at ${hosts} did not answer within ${seconds} s. Check the URL's hosts and ports.`;
  client.connect();
  try {
    const found = await within(seconds, read(), () => new CheckError("timeout", silence));
    if (found.length > 0) return found;
    throw new Unreachable(`No HiveServer2 is registered in ZooKeeper under ${root}. Check that one is running.`);
  } catch (error) {
    if (error instanceof CheckError) throw error;
    const advice = "Check the URL's zooKeeperNamespace, and that anyone may read it.";
    throw new CheckError("connection", `ZooKeeper at ${hosts} could not list ${root} (${error}). ${advice}`);
  } finally {
    client.close();
    // `close` only asks ZooKeeper to hang up. If it never answers, the open socket would keep the process alive.
    (client as { connectionManager?: { socket?: Socket } }).connectionManager?.socket?.destroy();
  }
}

/**
 * Parses a server's record in ZooKeeper, which holds either its settings or only `host:port`. If the server has a port
 * for each transport, `wanted` chooses between them.
 */
export function registered(record: string, wanted?: string): Registered | undefined {
  const settings = pairsOf(record.replaceAll("hive.server2.", ""));
  const transportMode = settings["transport.mode"]?.toLowerCase();
  const port =
    settings[(transportMode === "all" ? wanted : transportMode) === "http" ? "thrift.http.port" : "thrift.port"];
  const address = parseAddress(port ? `${settings["thrift.bind.host"]}:${port}` : record, 10000);
  const published = {
    transportMode,
    httpPath: settings["thrift.http.path"],
    ssl: settings["use.SSL"]?.toLowerCase(),
    auth: settings.authentication?.toUpperCase() === "NOSASL" ? "nosasl" : undefined,
    principal: settings["authentication.kerberos.principal"],
  };
  return address && { address, published };
}
