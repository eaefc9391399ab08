import { call } from "./bridge";
import { currentEntry } from "./calls";
import { takeGlobal } from "./native";

/** What the host knows of the plugin that an instance is to be. */
export interface Role {
  id: string;
  /** Which element of an exported array. */
  index: number;
  made: boolean;
  streams: string[] | null;
  locale: string;
}

type Method = (...args: unknown[]) => unknown;

interface Exported {
  [member: string]: unknown;
  commands?: string[];
  operations?: Record<string, Method>;
}

export let role: Role;
export let exported: Exported;

/** The names of an object's functions, those of its class included. */
function functionsOf(object: unknown): string[] {
  const names = new Set<string>();
  for (let level = Object(object); level && level !== Object.prototype; level = Object.getPrototypeOf(level)) {
    for (const name of Object.getOwnPropertyNames(level)) {
      if (name !== "constructor" && typeof Object(object)[name] === "function") names.add(name);
    }
  }
  return [...names];
}

function summarise(plugin: unknown): object {
  if (typeof plugin !== "object" || plugin === null) {
    throw `the default export is ${typeof plugin === "function" ? "a function" : String(plugin)}; export an object with the hooks`;
  }
  const { apiVersion, kind, id, label, events, commands, operations } = plugin as Exported;
  return { apiVersion, kind, id, label, events, commands, functions: functionsOf(plugin), operations: functionsOf(operations) };
}

/** Takes the default export of a script that has run, and describes it for the host. */
export function adopt(given: Role): object {
  const whole = takeGlobal<Exported | Exported[]>("__patchbayDefault");
  const all = Array.isArray(whole) ? whole : [whole];
  role = given;
  exported = all[role.index] ?? {};
  return { isArray: Array.isArray(whole), plugins: all.map(summarise) };
}

type Settings = Record<string, string>;

let known: { entry: number; settings: Settings } | undefined;

/** Getters make it live: a reference that a plugin keeps sees later settings. */
export const config = {
  get settings(): Settings {
    if (known?.entry !== currentEntry()) {
      known = { entry: currentEntry(), settings: call<{ settings: Settings }>("settings.get").settings };
    }
    return known.settings;
  },
  get pluginSettings(): Record<string, Settings> {
    return { [role.id]: config.settings };
  },
  get locale(): string {
    return role.locale;
  },
};
