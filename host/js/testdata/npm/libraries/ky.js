import ky from "ky";

export default {
  post: (server) => ky.post("echo", { prefixUrl: server, json: { a: 1 }, searchParams: { b: "c d" } }).json(),
  missing: (server) => ky(`${server}/status/404`).catch((error) => [error.name, error.response.status]),
  retried: (server) => ky(`${server}/status/503`, { retry: { limit: 1, delay: () => 1 } }).catch((error) => error.response.text()),
  slow: (server) => ky(`${server}/never`, { timeout: 20 }).catch((error) => error.name),
};
