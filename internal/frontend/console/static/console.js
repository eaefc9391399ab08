import { wireBoard } from "./board.js";
import { wireForms } from "./forms.js";
import { stayLive } from "./live.js";

wireForms();
wireBoard();
stayLive();
