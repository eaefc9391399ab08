import type { BoardContext, Context, Plugin, Timeout } from "./contracts";

const CAPTION_BYTES = 120;
const [SUNDAY, MONDAY, SATURDAY] = [0, 1, 6];

const boards = new Map<string, BoardContext["send"]>();
let alarm: Timeout | undefined;
let jobId: string | undefined;

function show(line: string): void {
  const { read } = new TextEncoder().encodeInto(line, new Uint8Array(CAPTION_BYTES));
  for (const [id, send] of boards) {
    try {
      send({ name: "caption.show", fields: { text: line.slice(0, read) } });
    } catch (error) {
      console.warn(`Board ${id} missed a caption:`, error); // the others still get it
    }
  }
}

function ask({ bridge, config }: Context): void {
  if (jobId) return;
  const since = [SUNDAY, MONDAY].includes(new Date().getDay()) ? "Friday" : "yesterday";
  const { job } = bridge.createTask({
    title: "Stand-up",
    instruction: `Sum up my commits since ${since} for a stand-up. Change nothing. Begin with a headline of under 100 characters.`,
    agentId: config.settings.agent || undefined,
  });
  bridge.confirmJob(job.id);
  jobId = job.id;
}

/** The next weekday at this local time. Counting in days, and not hours, keeps it right when the clocks change. */
function nextStandUp(time: string): Date {
  const [hour, minute] = time.split(":").map(Number);
  const now = new Date();
  for (let day = now.getDate(); ; day++) {
    const next = new Date(now.getFullYear(), now.getMonth(), day, hour, minute);
    if (next > now && next.getDay() !== SATURDAY && next.getDay() !== SUNDAY) return next;
  }
}

function setAlarm(context: Context): void {
  clearTimeout(alarm);
  const { time } = context.config.settings;
  if (time === "off") return;
  const ring = (): void => {
    setAlarm(context);
    if (boards.size > 0) ask(context);
  };
  alarm = setTimeout(ring, nextStandUp(time).getTime() - Date.now());
}

export default {
  events: ["touch.double"],
  commands: ["caption.show"],

  // This runs again after a change of settings, which is what moves the alarm.
  onConnect(context) {
    boards.set(context.deviceId, context.send);
    setAlarm(context);
  },

  onDisconnect({ deviceId }) {
    boards.delete(deviceId);
  },

  onEvent: ask,

  onJob({ type, job }) {
    if (job.id !== jobId || !["completed", "handed_off", "failed", "cancelled"].includes(type)) return;
    jobId = undefined;
    show(job.result.trim().split("\n")[0] || `Stand-up: ${job.error || type}`);
  },
} satisfies Plugin;
