// The virtual board's button and speaker, with the firmware's timing.
import { post } from "./forms.js";
import { clearErrors, showError } from "./messages.js";

const groupMs = 420;
const longMs = 1200;
const eventOfPresses = ["boot.click", "boot.double", "boot.triple"];

/** The request on the screen, which is the only one that a press may answer. */
const shownQuestion = () => document.getElementById("question")?.getAttribute("value") ?? "";

/** @param {string} event */
async function raise(event) {
  clearErrors();
  const failure = await post("/board/raise", new URLSearchParams({ event, question: shownQuestion() }));
  if (failure) showError(failure);
}

/** @param {HTMLElement} button */
function wireButton(button) {
  let presses = 0;
  let timer = 0;
  const isDown = () => button.hasAttribute("data-down");
  /** @param {string | undefined} event */
  const finish = (event) => {
    clearTimeout(timer);
    button.removeAttribute("data-down");
    presses = 0;
    if (event) raise(event);
  };
  const press = () => {
    if (isDown()) return;
    button.setAttribute("data-down", "");
    clearTimeout(timer);
    timer = setTimeout(() => finish("boot.long"), longMs);
  };
  const release = () => {
    if (!isDown()) return;
    button.removeAttribute("data-down");
    clearTimeout(timer);
    const event = eventOfPresses[presses++];
    timer = setTimeout(() => finish(event), presses < eventOfPresses.length ? groupMs : 0);
  };
  /** @param {KeyboardEvent} event */
  const isActivation = (event) => !event.repeat && (event.key === " " || event.key === "Enter");

  button.addEventListener("pointerdown", (event) => {
    button.setPointerCapture(event.pointerId);
    if (event.button === 0) press();
  });
  button.addEventListener("pointerup", release);
  button.addEventListener("pointercancel", () => finish(undefined));
  button.addEventListener("keydown", (event) => isActivation(event) && press());
  button.addEventListener("keyup", (event) => isActivation(event) && release());
}

function wireSpeaker() {
  const sound = () => document.getElementById("sound")?.dataset ?? {};
  let played = sound().clip;
  document.addEventListener("refreshed", () => {
    const { clip, volume } = sound();
    if (!clip || clip === played) return;
    played = clip;
    const audio = new Audio(`/board/clip?id=${clip}`);
    audio.volume = Number(volume) / 100;
    audio.play().catch(() => {}); // browsers are silent until the page has been touched
  });
}

export function wireBoard() {
  const button = document.getElementById("boot");
  if (!button) return;
  wireButton(button);
  wireSpeaker();
  // A restarted host has forgotten the board, so this runs on each connection.
  document.addEventListener("connected", () => post("/board/connect", new URLSearchParams()));
}
