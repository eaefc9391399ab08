export default {
  onTurnInput: ({ instruction }) => `${instruction} Answer in two lines.`,
};
