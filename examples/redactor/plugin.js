const MASK = "[redacted]";

/** Each pattern's first group is what stays in front of the mask. */
const SECRETS = [
  /()-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/g,
  /()\b(?:sk-[\w-]{16,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|xox[abprs]-[\w-]{10,}|AIza[\w-]{35}|A[KS]IA[A-Z\d]{16})/g,
  /()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}/g, // a JSON web token
  /(\bBearer )[\w.~+/-]{16,}=*/g,
  /(:\/\/[^\s:/@]{0,100}:)[^\s/@]{1,200}(?=@)/g, // the password in a URL
  // Chinese, Japanese and Korean follow a value without a space. A value that is in one of them ends at its punctuation.
  /((?:password|passwd|secret|token|api[_-]?key)["']?[ \t]*[=:][ \t]*)(?:"[^"\n]+"|'[^'\n]+'|[^\s"',;\u2e80-\ud7ff\uff00-\uffef]+|[^\s"',;、。，；！？]+)/gi,
];

/**
 * @param {string} text
 * @param {import("./contracts").Config} config
 */
function redact(text, config) {
  const words = config.settings.words.split(",").map((word) => word.trim());
  const masked = SECRETS.reduce((rest, secret) => rest.replace(secret, `$1${MASK}`), text);
  return words.filter(Boolean).reduce((rest, word) => rest.replaceAll(word, MASK), masked);
}

/** @type {import("./contracts").Plugin} */
export default {
  onTurnInput: ({ instruction, config }) => redact(instruction, config),
  onTurnOutput: ({ result, config }) => redact(result, config),
};
