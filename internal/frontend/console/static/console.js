import { wireBoard } from "./board.js";
import { wireForms } from "./forms.js";
import { stayLive } from "./live.js";
import { wireMessages } from "./messages.js";
import { actOnce } from "./once.js";

actOnce();
wireMessages();
wireForms();
wireBoard();
stayLive();
