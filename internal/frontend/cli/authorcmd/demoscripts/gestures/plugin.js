const captions = {
  "boot.double": () => "Two presses approve an assistant's question, when one waits.",
  "boot.triple": () => "Three presses deny an assistant's question, when one waits.",
  "boot.long": (bridge) => `Jobs so far: ${bridge.jobs().length}. Click to run another.`,
};

export default {
  onEvent({ bridge, event, send }) {
    send({ name: "caption.show", fields: { text: captions[event.name](bridge) } });
  },
};
