import qs from "qs";

export default {
  parse: () => qs.parse("?a[b][]=1&a[b][]=%E4%B8%AD&c.d=x+y&__proto__[e]=1", { allowDots: true, ignoreQueryPrefix: true }),
  stringify: () => qs.stringify({ a: { b: [1, "é 🙂"] }, at: new Date(0), none: null }, { arrayFormat: "brackets" }),
};
