// What a path's name says about whether its content can be made again.

import { isInside } from "./paths";

/** Only tools write to these. */
const IN_TOOL_FOLDER =
  /\/(?:node_modules|__pycache__|Pods|\.(?:next|nuxt|svelte-kit|turbo|vite|venv|tox|cache|parcel-cache|(?:pytest|mypy|ruff)_cache|terraform|gradle|build|dart_tool))(?:\/|$)/;
const OUTPUT_NAMES = "_?build|dist|out|target|coverage|venv|cache|te?mp";
const IN_OUTPUT = new RegExp(`/(?:${OUTPUT_NAMES}|cmake-build-[^/]+)(?:/|$)`);
/** People also keep projects below such names, and mount disks at them, so only the folder itself counts, and not at the top. */
const IS_OUTPUT = new RegExp(`^(?!/var/[^/]+(?:/\\*+)?$)/.+/(?:${OUTPUT_NAMES}|vendor)(?:/\\*+)?$`);

/** Whether a path is, or lies in, what a build or a package manager makes. Outside the project, only the latter counts. */
export function isGenerated(path: string, project: string): boolean {
  if (!isInside(path, project)) return IN_TOOL_FOLDER.test(path);
  const below = path.slice(project.length);
  return IN_TOOL_FOLDER.test(below) || IN_OUTPUT.test(below);
}

/** The same where no project is known, as on another machine. */
export const looksGenerated = (path: string): boolean => IN_TOOL_FOLDER.test(path) || IS_OUTPUT.test(path);

const LITTER = /\.(?:log|out|pid|lock|sock|te?mp|pyc)$/i;

/** Whether a file is one that a running program leaves behind. */
export const isLitter = (path: string): boolean => LITTER.test(path);

const ENV_FILE = /\/\.env(?:\.[^/]+)?$/i;
const SETTINGS_ENDING = "\\.(?:json|ya?ml|toml|ini|conf|php|py|exs)";
/** Git ignores far more output than work, and output has any name, so these are the kinds that count as work. */
const KEPT_BY_HAND = [
  ENV_FILE,
  /\/(?:[^/.]+\.env|\.envrc|\.flaskenv|\.dev\.vars|\.npmrc)$/i,
  /\.(?:key|pem|p12|pfx|p8|jks|keystore|tfstate|tfvars)$/i,
  new RegExp(`(?:secret|credential|service[-_]?account|[/._-](?:local|override)[._-])[^/]*(?<=${SETTINGS_ENDING})$`, "i"),
  new RegExp(`/(?:config|settings|database|wp-config)${SETTINGS_ENDING}$`, "i"),
  /\.(?:sqlite3?|db|duckdb)$/i,
  /(?:\/notes|\/todo|\.local)\.(?:md|txt)$/i,
  /\/(?:data|uploads|backups|\.?secrets)$/i,
];
const THROWAWAY = /[/._-](?:example|sample|template|dist|tests?|te?mp|cache|bak|backup|old|orig|new|thumbs)(?:[._-][^/]*)?$/i;

/** Whether a file or folder that is in no commit is likely to hold settings, keys or data that nothing makes again. */
export function isKeptByHand(path: string): boolean {
  const name = path.slice(path.lastIndexOf("/"));
  return KEPT_BY_HAND.some((kind) => kind.test(name)) && !THROWAWAY.test(name);
}

export const isEnvFile = (path: string): boolean => ENV_FILE.test(path) && isKeptByHand(path);

const TOP_FOLDER = /^(?:\/(?:bin|boot|etc|home|lib|opt|root|sbin|srv|usr|var|Applications|Library|System|Users))?(?:\/\*+|\/)?$/;

/** Whether a path or a pattern is all of a machine, or of one of its main folders. */
export const isTopFolder = (path: string): boolean => path !== "" && TOP_FOLDER.test(path);
