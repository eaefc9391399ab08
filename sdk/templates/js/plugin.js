let clicks = 0;

/** @type {import("./contracts").Plugin} */
export default {
  events: ["boot.click"],
  commands: ["caption.show"],

  onEvent({ send, config }) {
    clicks++;
    send({ name: "caption.show", fields: { text: `${config.settings.greeting}! Click ${clicks}.` } });
  },

  onTurnInput({ instruction }) {
    return `${instruction} Answer briefly.`;
  },
};
