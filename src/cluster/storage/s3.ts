import { paginateListObjectsV2, S3Client } from "@aws-sdk/client-s3";
import { loadConfig, NODE_REGION_CONFIG_FILE_OPTIONS, NODE_REGION_CONFIG_OPTIONS } from "@smithy/core/config";
import { CheckError } from "../../errors.js";
import { byPath, type DataFile, isListed } from "../../model/files.js";

/** Credentials, the region and any other endpoint come from AWS's own variables and files. */
export class S3 {
  private readonly client: S3Client;

  constructor(callTimeoutSeconds: number) {
    const { AWS_ENDPOINT_URL, AWS_ENDPOINT_URL_S3, AWS_REGION, AWS_DEFAULT_REGION } = process.env;
    // Silences the SDK's advice to upgrade Node. That concerns later SDK releases, and this one is bundled.
    process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
    const timeout = callTimeoutSeconds * 1000;
    const regionSources = {
      ...NODE_REGION_CONFIG_OPTIONS,
      // AWS's command line reads both variables, but this SDK reads only the first.
      environmentVariableSelector: () => AWS_REGION || AWS_DEFAULT_REGION || undefined,
      // From this region S3 redirects to the bucket's own, except in GovCloud, in China and from a closed VPC.
      default: "us-east-1",
    };
    this.client = new S3Client({
      region: loadConfig(regionSources, NODE_REGION_CONFIG_FILE_OPTIONS),
      followRegionRedirects: true,
      forcePathStyle: Boolean(AWS_ENDPOINT_URL || AWS_ENDPOINT_URL_S3),
      requestHandler: { connectionTimeout: timeout, requestTimeout: timeout, throwOnRequestTimeout: true },
    });
  }

  /** S3 has no directories, so a location counts as existing if any key starts with it. */
  async list(location: string): Promise<DataFile[] | undefined> {
    const [, Bucket, key] = /^\w+:\/\/([^/]*)\/?(.*?)\/*$/s.exec(location) ?? [];
    const Prefix = key ? `${key}/` : "";
    const all: DataFile[] = [];
    try {
      for await (const { Contents = [] } of paginateListObjectsV2({ client: this.client }, { Bucket, Prefix })) {
        for (const { Key = "", Size = 0, LastModified } of Contents)
          all.push({ path: Key.slice(Prefix.length), bytes: Size, modified: Number(LastModified) });
      }
    } catch (error) {
      const { name, message } = error as Error;
      const advice = "Check AWS's credentials and endpoint in the environment, and the right s3:ListBucket.";
      throw new CheckError("connection", `S3 could not list ${location} (${name}: ${message}). ${advice}`);
    }
    const isData = ({ path }: DataFile): boolean =>
      !/(?:^|\/|_\$folder\$)$/.test(path) &&
      path.split("/").every((name, index, names) => isListed(name, index < names.length - 1));
    return all.length > 0 ? all.filter(isData).sort(byPath) : undefined;
  }

  close(): void {
    this.client.destroy();
  }
}
