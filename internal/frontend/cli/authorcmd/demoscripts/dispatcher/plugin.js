/** How to reach the board that asked for each job. */
const senders = new Map();

export default {
  onEvent({ bridge, config, send }) {
    const { job } = bridge.createTask({ instruction: config.settings.instruction });
    senders.set(job.id, send);
    bridge.confirmJob(job.id);
  },

  onJob({ job }) {
    const send = senders.get(job.id);
    if (!send || job.status === "queued" || job.status === "running") return;
    senders.delete(job.id);
    send({ name: "caption.show", fields: { text: job.result || job.error || job.status } });
  },
};
