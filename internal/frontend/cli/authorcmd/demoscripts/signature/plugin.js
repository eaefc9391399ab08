export default {
  onTurnOutput: ({ result, agentId }) => `${result} (by ${agentId})`,
};
