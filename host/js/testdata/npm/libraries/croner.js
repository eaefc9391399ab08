import { Cron } from "croner";
import { combinations, each } from "../answers.js";

export default {
  runs: () =>
    each(
      combinations({
        pattern: ["0 9 * * 1-5", "30 2 * * *", "0 0 L * *", "nope"],
        timezone: [undefined, "America/New_York", "Asia/Tokyo"],
      }),
      ({ pattern, timezone }) => new Cron(pattern, { timezone }).nextRuns(3, new Date("2026-03-07T00:00:00Z")),
    ),
  fires: () => new Promise((resolve) => new Cron("* * * * * *", { maxRuns: 1 }, () => resolve("fired"))),
};
