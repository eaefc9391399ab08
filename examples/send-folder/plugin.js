/** @typedef {import("./contracts").Bridge} Bridge */

/** The latest click's transfer, the board that follows it, and what that shows. */
const screen = { transfer: "", board: "", text: "" };

/**
 * @param {Bridge} bridge
 * @param {string} text
 */
function show(bridge, text) {
  if (text === screen.text) return;
  screen.text = text;
  bridge.call("boards.send", { deviceId: screen.board, command: { name: "caption.show", fields: { text } } });
}

/**
 * A commit answers at once; what follows comes through onTransfer.
 * @param {Bridge} bridge
 * @param {string} source
 * @param {string} into
 */
async function start(bridge, source, into) {
  const { storages } = await bridge.request("device.status", {});
  const card = storages.find((storage) => storage.role === "sdCard");
  if (!card) return show(bridge, "No device with an SD card");

  const name = source.split("/").findLast(Boolean);
  const destination = `${into.replace(/\/$/, "")}/${name}`;
  const { planId } = await bridge.request("transfer.plan", { storageId: card.storageId, kind: "folder", source, destination });
  screen.transfer = crypto.randomUUID();
  await bridge.request("transfer.commit", { id: screen.transfer, planId, confirm: true });
}

/** @param {import("./contracts").Transfer} transfer */
function describe({ state, completedBytes, totalBytes, totalFiles, errorCode }) {
  if (state === "pending") return "Approve the transfer on your computer";
  if (state === "completed") return `Sent ${totalFiles} ${totalFiles === 1 ? "file" : "files"}`;
  if (errorCode) return `Not sent: ${errorCode}`;
  // In quarters, since a board queues only a few commands.
  return `Sending ${25 * Math.floor((4 * completedBytes) / Math.max(totalBytes, 1))}%`;
}

/** @type {import("./contracts").Plugin} */
export default {
  events: ["boot.click"],
  commands: ["caption.show"],

  onEvent({ deviceId, bridge, config }) {
    Object.assign(screen, { board: deviceId, text: "" });
    const { source, into = "" } = config.settings;
    if (!source) return show(bridge, "Set the folder to send first");
    // Not returned: planning may take longer than a hook may.
    start(bridge, source, into).catch((error) => {
      console.error(error.message, error.nextAction ?? "");
      show(bridge, `Not sent: ${error.code}`);
    });
  },

  onTransfer({ operation, bridge }) {
    if (operation.operationId === screen.transfer) show(bridge, describe(operation));
  },
};
