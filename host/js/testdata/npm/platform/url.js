import { each, outcome } from "../answers.js";

const MEMBERS = ["href", "origin", "protocol", "username", "password", "host", "hostname", "port", "pathname", "search", "hash"];
const members = (url) => MEMBERS.map((name) => url[name]);

const ABSOLUTE = [
  ...["https://example.com/x", "HTTP://User:p@ss@EXAMPLE.com:80/a/./b/../c d?q=é 1&r='#f g`", " \thttps://a.b/\n ", "https:a.b\\c"],
  ...[
    "https://例え.テスト/日本語",
    "https://faß.de",
    "https://xn--nxasmq6b.com",
    "https://a_b.c-.d./",
    "http://0x7f.1:08080/",
    "http://1.2.3.4.5",
  ],
  ...[
    "http://[::ffff:1.2.3.4]:1/",
    "http://[2001:db8:0:0:1:0:0:1]",
    "http://[::1",
    "http://a:65536",
    "http://a b/",
    "http://",
    "http://%41.com",
  ],
  ...["file:///C|/a/../../b", "mailto:a@b.c?subject=x y", "data:text/plain,a b#c", "blob:https://a.b:1/id", "git+ssh://git@a.b:22/r.git"],
  ...[
    "ws://a.b:80",
    "https://a.b/%zz%2e/%2E%2e/x?%",
    "https://a.b/?#",
    "https://a.b/\ud800",
    "https://a.b/{{secret:token}}?k={{secret:token}}",
  ],
  ...["", "example.com", "/path", "!", "1:2", "localhost:3000", "https://a.b:0/", "postgres://u:p@h/db?ssl=true"],
];
const CHANGES = Object.entries({
  protocol: ["http", "foo:", "1"],
  username: ["é@", ""],
  password: [":/", ""],
  host: ["c.d:443", "c.d", "", "a b"],
  hostname: ["É.com", "c.d:1"],
  port: ["443", "", "12ab", "99999", 0],
  pathname: ["a b/../c?", "", "//x"],
  search: ["?a=1 2#", "", "?", "??a"],
  hash: ["#a b", "", "#"],
  href: ["http://z/?n=1", "nope"],
}).flatMap(([name, values]) => values.map((value) => [name, value]));

export default {
  absolute: () => each(ABSOLUTE, (text) => members(new URL(text))),
  relative: () =>
    each(
      ["", "..", "../../../x", "?n", "#h", "//c.d", "/\\e", "https:f", "http:f", "a:b"],
      (text) => `${new URL(text, "https://u@a.b/p/q?r#s")}`,
    ),
  bases: () => each(["", "nope", "mailto:a", undefined], (base) => [URL.canParse("https://a.b", base), URL.canParse("x", base)]),
  changes: () =>
    each(CHANGES, ([name, value]) => {
      const url = new URL("https://u:p@a.b:8/p?q=1#h");
      const params = url.searchParams;
      url[name] = value;
      return [members(url), [...params]];
    }),
  queries: () =>
    each(
      [
        "?a=1&a=2&&b&=c&d==e",
        "a+b=%20%2B%zz%ff%E4%B8%AD%",
        "??x",
        "%EF%BB%BFa=*-._~!'()",
        { a: [1, 2], b: null },
        [["a", "\ud800"]],
        [["a"]],
        undefined,
      ],
      (init) => {
        const params = new URLSearchParams(init);
        return [[...params], `${params}`, params.size];
      },
    ),
  editing() {
    const url = new URL("https://a.b/?z=1&a=2&z=3&k=~#h");
    const params = url.searchParams;
    const steps = [url.href, params.get("z"), params.getAll("z"), params.get("none"), params.has("z", "3"), params.has("z", "4")];
    params.append("é", "a b&");
    params.sort();
    steps.push(url.search);
    params.set("z", 0);
    params.delete("a", "other");
    url.pathname = "p";
    steps.push(JSON.stringify(url), [...params.keys()], [...params.values()], Object.fromEntries(new URLSearchParams(params)));
    for (const name of [...params.keys()]) params.delete(name);
    return [...steps, url.href];
  },
  identity: () => [URL.name, Object.prototype.toString.call(new URLSearchParams()), Object.keys(new URL("a:b")), outcome(() => URL("a:b"))],
};
