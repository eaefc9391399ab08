import type { Rule } from "./rules";

export interface SecretFile {
  /** The one that keeps it from being read. */
  rule: Rule;
  name: string;
  /** Completes a sentence that begins with the name. */
  advice: string;
}

// A new name must also be among the paths in plugin.json, or reading it wakes no guard.
const ENV_FILE = /(?:^|\/)(?:(?:\.env|\.envrc|\.dev\.vars)(?:[.*][^/]*)?|[^/.]+\.env)$/i;
const ENV_WITHOUT_SECRETS =
  /[.-](?:example|sample|template|tmpl|tpl|dist|defaults?|schema|[cm]?[jt]s|md)$|(?:^|\/)(?:process|go|example|sample)\.env$/i;

const LOGINS =
  /\/(?:[._]netrc|\.npmrc|\.pypirc|\.pgpass|\.git-credentials|\.aws\/credentials|\.kube\/config|\.docker\/config\.json|\.cargo\/credentials(?:\.toml)?|gh\/hosts\.yml|application_default_credentials\.json)$/i;

export const LOGINS_ADVICE = "holds logins. Have the program that uses it show its settings, or ask the user.";

const SSH_KEY = /(?:^|\/)(?:id_(?:rsa|dsa|ecdsa|ed25519)[\w-]*|ssh_host_\w+_key)$/i;
const IN_SSH_FOLDER = /(?:^|\/)\.ssh(?:\/[^/]*)?$/i;
const KEY_FILE = /(?:[^/.]\.(?:key|p12|pfx|ppk|p8)|(?:key|private)[^/]*\.pem)$/i;
const PUBLIC = /\.pub$|pub(?:lic|key)[^/]*$|\/(?:config|known_hosts|authorized_keys|allowed_signers)[^/]*$/i;

/** Undefined unless path, which may be a glob, is that of a .env file, a file of logins or a private key. */
export function secretFile(path: string): SecretFile | undefined {
  // Only the end matters, and a long word must not take long.
  const end = path.slice(-256);
  if (ENV_FILE.test(end) && !ENV_WITHOUT_SECRETS.test(end)) {
    return { rule: "read-env", name: path, advice: "holds secrets. Read .env.example, list its names with cut -d= -f1, or ask the user." };
  }
  if (LOGINS.test(end)) return { rule: "read-logins", name: path, advice: LOGINS_ADVICE };
  if ((SSH_KEY.test(end) || IN_SSH_FOLDER.test(end) || KEY_FILE.test(end)) && !PUBLIC.test(end)) {
    return {
      rule: "read-private-key",
      name: path,
      advice: "may hold a private key. Give its path to the program that needs it, or read the public key.",
    };
  }
}
