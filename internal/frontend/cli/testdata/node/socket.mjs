// A client of control.sock with nothing but the protocol's description. It sends
// each line of standard input as a frame, and prints replies until that request ends.

import { readFileSync } from "node:fs";
import { connect } from "node:net";

const lines = readFileSync(0, "utf8").trim().split("\n");
const socket = connect(process.argv[2]);
let unread = Buffer.alloc(0);

function send(line) {
  if (line === undefined) return socket.end();
  const header = Buffer.alloc(4);
  header.writeUInt32BE(Buffer.byteLength(line));
  socket.write(Buffer.concat([header, Buffer.from(line)]));
}

socket.on("data", (chunk) => {
  unread = Buffer.concat([unread, chunk]);
  while (unread.length >= 4 && unread.length >= 4 + unread.readUInt32BE()) {
    const end = 4 + unread.readUInt32BE();
    const reply = unread.toString("utf8", 4, end);
    unread = unread.subarray(end);
    console.log(reply);
    if (JSON.parse(reply).kind !== "event") {
      send(lines.shift());
    } else if (lines[0]?.includes('"cancel"')) {
      send(lines.shift());
    }
  }
});
send(lines.shift());
