import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { CreateBucketCommand, PutObjectCommand, paginateListObjectsV2, S3Client } from "@aws-sdk/client-s3";
import { cacheFolder } from "../../src/sandbox/folders.js";
import { fetchJars, versionOf } from "../../src/sandbox/tools.js";
import { freePort, listeningOf } from "./cluster.js";
import { onceReady } from "./ready.js";
import { fromCondaForge } from "./tools.js";

const [KEY, SECRET, REGION] = ["tester", "made-for-the-tests", "us-east-1"];
export const BUCKET = "lake";

/** SeaweedFS, with one bucket. */
export class ObjectStore {
  private server;
  private client;
  private endpoint;
  private ports = {};

  constructor(private readonly home) {}

  async start() {
    const { ports } = this;
    for (const part of ["master", "volume", "filer", "s3"])
      for (const kind of ["port", "port.grpc"]) ports[`${part}.${kind}`] = await freePort();
    const identity = { name: KEY, credentials: [{ accessKey: KEY, secretKey: SECRET }], actions: ["Admin"] };
    writeFileSync(join(this.home, "keys.json"), JSON.stringify({ identities: [identity] }));
    const flags = {
      ...ports,
      dir: this.home,
      ip: "127.0.0.1",
      "ip.bind": "127.0.0.1",
      s3: true,
      "s3.ip.bind": "127.0.0.1",
      "s3.config": "keys.json",
      "s3.port.iceberg": 0,
      "s3.localSocket": "s3.sock",
      "filer.localSocket": "filer.sock",
      "master.telemetry": false,
      "master.volumeSizeLimitMB": 64,
      "volume.max": 40,
    };
    const args = ["server", ...Object.entries(flags).map(([name, value]) => `-${name}=${value}`)];
    const weed = join(fromCondaForge("seaweedfs=4.18", "bin/weed"), "bin/weed");
    this.server = spawn(weed, args, { cwd: this.home, stdio: "ignore", env: { TMPDIR: this.home } });
    this.endpoint = `http://127.0.0.1:${ports["s3.port"]}`;
    const credentials = { accessKeyId: KEY, secretAccessKey: SECRET };
    this.client = new S3Client({ endpoint: this.endpoint, region: REGION, forcePathStyle: true, credentials });
    const patiently = (command) => onceReady(() => this.client.send(command));
    await patiently(new CreateBucketCommand({ Bucket: BUCKET }));
    await patiently(new PutObjectCommand({ Bucket: BUCKET, Key: "ready", Body: "yes" }));
    return this;
  }

  /** For an engine. */
  get hadoopSettings() {
    return {
      "fs.s3a.endpoint": this.endpoint,
      "fs.s3a.endpoint.region": REGION,
      "fs.s3a.path.style.access": true,
      "fs.s3a.connection.ssl.enabled": false,
      "fs.s3a.access.key": KEY,
      "fs.s3a.secret.key": SECRET,
      "fs.s3a.aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
    };
  }

  /** For writegate. */
  get environment() {
    return {
      AWS_ENDPOINT_URL: this.endpoint,
      AWS_ENDPOINT_URL_S3: this.endpoint,
      AWS_ACCESS_KEY_ID: KEY,
      AWS_SECRET_ACCESS_KEY: SECRET,
      AWS_EC2_METADATA_DISABLED: "true",
      AWS_PROFILE: "",
    };
  }

  /** The objects below a prefix, without the markers of directories. */
  async objects(Prefix) {
    const all = [];
    for await (const { Contents = [] } of paginateListObjectsV2({ client: this.client }, { Bucket: BUCKET, Prefix }))
      all.push(...Contents.map(({ Key, Size, ETag }) => ({ path: Key.slice(Prefix.length), bytes: Size, ETag })));
    return all.filter(({ path }) => path && !path.endsWith("/"));
  }

  listening() {
    return listeningOf(this.server.pid);
  }

  async remove() {
    this.client?.destroy();
    if (this.server?.kill("SIGKILL")) await once(this.server, "exit");
    // No flag moves these.
    for (const [flag, port] of Object.entries(this.ports))
      rmSync(`/tmp/seaweedfs-${flag.split(".")[0]}-grpc-${port}.sock`, { force: true });
    rmSync(this.home, { recursive: true });
  }
}

/** What an engine needs on its class path for s3a://. */
export async function s3Jars(engine) {
  const pom = resolve("test/servers/s3/pom.xml");
  const folder = join(cacheFolder(), `tool-s3a-${versionOf([pom])}`);
  if (!existsSync(join(folder, "fetched"))) {
    mkdirSync(folder, { recursive: true });
    await fetchJars(pom, folder, () => {});
    writeFileSync(join(folder, "fetched"), "");
  }
  return [`${engine}.jar`, "sdk.jar"].map((jar) => join(folder, jar));
}
