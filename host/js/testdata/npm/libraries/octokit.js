import { Octokit } from "@octokit/core";

const client = (baseUrl) => new Octokit({ baseUrl, auth: "token" });
const brief = ({ status, data, headers }) => [status, data, headers["content-type"]];

export default {
  get: (server) => client(server).request("GET /echo/{owner}/checks", { owner: "a b", per_page: 5 }).then(brief),
  post: (server) => client(server).request("POST /echo", { title: "é" }).then(brief),
  empty: (server) => client(server).request("DELETE /status/204").then(brief),
  missing: (server) =>
    client(server)
      .request("GET /status/404")
      .catch((error) => [error.name, error.status, error.message]),
  graphql: (server) => client(server).graphql("query ($n: Int) { viewer }", { n: 1 }),
};
