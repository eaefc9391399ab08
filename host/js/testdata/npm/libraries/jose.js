import * as jose from "jose";
import { outcome } from "../answers.js";

const secret = new TextEncoder().encode("a secret that is long enough for HS256");
const sign = (key, alg) => new jose.SignJWT({ name: "é" }).setProtectedHeader({ alg }).setIssuedAt(1000).setExpirationTime(2000).sign(key);

export default {
  async tokens() {
    const token = await sign(secret, "HS256");
    const verify = (key, seconds) => outcome(() => jose.jwtVerify(token, key, { currentDate: new Date(seconds * 1000) }));
    return [token, jose.decodeJwt(token), await verify(secret, 1500), await verify(secret, 2500), await verify(secret.slice(1), 1500)];
  },
  async keys() {
    const generated = await jose.generateSecret("HS512", { extractable: true });
    const imported = await jose.importJWK(await jose.exportJWK(generated), "HS512");
    return [
      (await sign(generated, "HS512")) === (await sign(imported, "HS512")),
      await jose.calculateJwkThumbprint(await jose.exportJWK(secret)),
    ];
  },
};
