import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

/** A loopback stand-in for GitHub's cache service and its blob storage. It holds one entry. */
export async function startActionsCache() {
  const cache = { key: undefined, calls: [], blocks: new Map(), archive: undefined };
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, url);
    const body = await buffer(request);
    if (request.method === "PUT") {
      const part = searchParams.get("comp");
      if (part === "block") cache.blocks.set(searchParams.get("blockid"), body);
      const listed = () => Array.from(body.toString().matchAll(/<Latest>(.*?)</g), ([, id]) => cache.blocks.get(id));
      if (part !== "block") cache.archive = part ? Buffer.concat(listed()) : body;
      return response.writeHead(201).end();
    }
    if (request.method !== "POST")
      return response.writeHead(200, { "content-length": cache.archive.length }).end(cache.archive);
    const [call, { key }] = [pathname.split("/").at(-1), JSON.parse(body)];
    cache.calls.push(call);
    if (call === "FinalizeCacheEntryUpload") cache.key = key;
    const blob = `${url}account/container/blob`;
    const ok = call !== "GetCacheEntryDownloadURL" || cache.key === key;
    const answer = { ok, signed_upload_url: blob, signed_download_url: blob, matched_key: key, entry_id: "1" };
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(answer));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}/`;
  const env = {
    ACTIONS_CACHE_SERVICE_V2: "1",
    ACTIONS_RESULTS_URL: url,
    ACTIONS_RUNTIME_TOKEN: "test",
    GITHUB_SERVER_URL: "https://github.com",
  };
  const stop = () => {
    server.closeAllConnections();
    server.close();
  };
  return { calls: cache.calls, env, stop };
}
