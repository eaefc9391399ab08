const RATE = 16_000;
const NOTE_SECONDS = 0.35;

/**
 * A fading sine wave, as 16-bit samples.
 * @param {number} hertz
 */
function note(hertz) {
  const samples = new Int16Array(RATE * NOTE_SECONDS);
  for (let i = 0; i < samples.length; i++) {
    const attack = Math.min(i / 80, 1); // without it the speaker clicks
    samples[i] = 12_000 * attack * (1 - i / samples.length) ** 2 * Math.sin((2 * Math.PI * hertz * i) / RATE);
  }
  return Buffer.from(samples.buffer);
}

/**
 * A WAV that a board can play: PCM, 16 bits, mono.
 * @param {number[]} notes in hertz
 */
export function chime(notes) {
  const samples = Buffer.concat(notes.map(note));
  const header = Buffer.alloc(44);
  header.write("RIFF", 0);
  header.writeUInt32LE(36 + samples.length, 4);
  header.write("WAVEfmt ", 8);
  header.writeUInt32LE(16, 16); // the size of the format
  header.writeUInt16LE(1, 20); // PCM
  header.writeUInt16LE(1, 22); // channels
  header.writeUInt32LE(RATE, 24);
  header.writeUInt32LE(RATE * 2, 28); // bytes a second
  header.writeUInt16LE(2, 32); // bytes a sample
  header.writeUInt16LE(16, 34); // bits a sample
  header.write("data", 36);
  header.writeUInt32LE(samples.length, 40);
  return Buffer.concat([header, samples]);
}
