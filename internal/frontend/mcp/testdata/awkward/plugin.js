import manifest from "./plugin.json";

export default {
  operations: Object.fromEntries(manifest.operations.map(({ id }) => [id, (input) => input])),
};
