import * as jsYaml from "js-yaml";
import { marked } from "marked";
import { nanoid } from "nanoid";
import semver from "semver";
import * as uuid from "uuid";
import * as v from "valibot";
import YAML from "yaml";

const DOCUMENT = "a: &x [1, 2.5, é]\nb: *x\nc: |\n  text\n";

export default {
  yaml: () => [YAML.stringify(YAML.parse(DOCUMENT)), jsYaml.dump(jsYaml.load(DOCUMENT))],
  marked: () => marked.parse("# Hi\n\n- [a](https://a.b/é) *b*\n\n| c |\n|---|\n| `d` |"),
  ids: () => [nanoid().length, uuid.version(uuid.v4()), uuid.version(uuid.v7()), uuid.v5("example.com", uuid.v5.DNS)],
  semver: () => [semver.satisfies("1.2.3", "^1.0"), semver.sort(["1.10.0", "1.2.0-a", "1.2.0"])],
  valibot: () => ["https://example.com/x", "nope"].map((text) => v.is(v.pipe(v.string(), v.url()), text)),
};
