export default {
  onTurnInput() {
    while (true) {}
  },
};
