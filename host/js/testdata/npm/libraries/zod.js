import { z } from "zod";
import { each } from "../answers.js";

const Job = z.object({
  url: z.url(),
  email: z.email(),
  at: z.iso.datetime(),
  tries: z.coerce.number().int().max(3).default(1),
  key: z.base64().optional(),
});
const good = { url: "https://example.com/x", email: "a@b.co", at: "2026-01-01T00:00:00Z", key: "aGk=" };

export default {
  parse: () =>
    each([good, { ...good, url: "nope", tries: "7", key: "!" }, {}], (input) => {
      const { data, error } = Job.safeParse(input);
      return data ?? z.prettifyError(error);
    }),
  formats: () => [z.httpUrl().safeParse("ftp://a.b").success, z.ipv6().safeParse("::1").success, z.ipv6().safeParse(":::").success],
  schema: () => z.toJSONSchema(Job),
};
