import { chime } from "./chime.js";

const MINUTE = 60_000;
const DONE = chime([659, 784, 1047]);

/**
 * The stretch under way on each board.
 * @type {Map<string, {ends: number, timer: import("./contracts").Timeout}>}
 */
const stretches = new Map();

/** @type {import("./contracts").Plugin} */
export default {
  events: ["boot.click", "boot.triple"],
  commands: ["caption.show", "audio.play"],

  onEvent({ event, deviceId, send, config }) {
    const say = (/** @type {string} */ text) => send({ name: "caption.show", fields: { text } });
    const running = stretches.get(deviceId);

    if (running && event.name === "boot.triple") {
      clearTimeout(running.timer);
      stretches.delete(deviceId);
      say("Focus stopped");
    } else if (running) {
      say(`${Math.ceil((running.ends - Date.now()) / MINUTE)} min left`);
    } else if (event.name === "boot.click") {
      const length = Number(config.settings.minutes) * MINUTE;
      const timer = setTimeout(() => {
        stretches.delete(deviceId);
        say("Time for a break");
        send({ name: "audio.play" }, DONE);
      }, length);
      const ends = Date.now() + length;
      stretches.set(deviceId, { ends, timer });
      say(`Focus until ${new Date(ends).toTimeString().slice(0, 5)}`);
    }
  },
};
