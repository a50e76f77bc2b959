// webhdfs ships no types. These are the private calls of version 1.2.0, which can send any operation.
declare module "webhdfs" {
  export type Response = { statusCode: number; body: unknown; headers: import("node:http").IncomingHttpHeaders };
  export type Client = {
    _getOperationEndpoint(operation: string, path: string, parameters: Record<string, string>): string;
    _sendRequest(
      method: string,
      url: string,
      options: object,
      done: (error: Error | null) => void,
    ): { response?: Response };
  };
  const webhdfs: {
    createClient(
      server: { protocol: string; host: string; port: number; path: string },
      request: { agent: unknown; followRedirect: boolean; proxy: false },
    ): Client;
  };
  export default webhdfs;
}
