import type { Plugin } from "./contracts";

interface Note {
  id: number;
  text: string;
  by: string;
  at: string;
}

const PREFIX = "note:";

/** Keys are listed in order, so the padding keeps the oldest note first. */
const keyOf = (id: number): string => PREFIX + String(id).padStart(10, "0");

const watchers = new Set<(note: Note) => void>();

export default {
  operations: {
    "notes.add"({ text }: { text: string }, { bridge, caller }): Note {
      const id = Number(bridge.call("storage.get", { key: "lastId" }).value ?? 0) + 1;
      const note = { id, text, by: caller.id || caller.kind, at: new Date().toISOString() };
      bridge.call("storage.set", { key: "lastId", value: id });
      bridge.call("storage.set", { key: keyOf(id), value: note });
      for (const watcher of watchers) watcher(note);
      return note;
    },

    "notes.list"({ match = "" }: { match?: string }, { bridge }): { notes: Note[] } {
      const { keys } = bridge.call("storage.keys", { prefix: PREFIX });
      const notes = keys.map((key) => bridge.call("storage.get", { key }).value as Note);
      return { notes: notes.filter((note) => note.text.toLowerCase().includes(match.toLowerCase())) };
    },

    "notes.remove"({ id }: { id: number }, { bridge }): void {
      if (!bridge.call("storage.remove", { key: keyOf(id) }).removed) {
        throw Object.assign(new Error(`there is no note ${id}`), { code: "INVALID_INPUT", nextAction: "see notes.list" });
      }
    },

    "notes.watch"(_, { emit, onCancel }): void {
      watchers.add(emit);
      onCancel(() => watchers.delete(emit));
    },
  },
} satisfies Plugin;
