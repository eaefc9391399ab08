// Sends forms in the background, so that a refusal loses nothing that was typed.
import { refresh } from "./live.js";

/** @typedef {{next?: string, value?: string, error?: {message: string, nextAction?: string}}} Reply */

const keptValues = 500;
let hideToast = 0;

/** @param {string} text */
export function tell(text) {
  const toast = /** @type {HTMLElement} */ (document.getElementById("toast"));
  toast.textContent = text;
  clearTimeout(hideToast);
  hideToast = setTimeout(() => (toast.textContent = ""), 4000 + 60 * text.length);
}

/**
 * Posts fields, hands each line of the answer to receive, and shows any error.
 * @param {string} path
 * @param {URLSearchParams} body
 * @param {(reply: Reply) => void} [receive]
 * @param {AbortSignal} [signal]
 * @returns {Promise<boolean>} whether it succeeded
 */
export async function post(path, body, receive = () => {}, signal = undefined) {
  tell("");
  try {
    const response = await fetch(path, { method: "POST", body, signal: signal ?? null });
    if (!response.ok || !response.body) throw new Error(`The console refused that (${response.status}). Reload the page.`);
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = "", chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const lines = (rest + chunk.value).split("\n");
      rest = lines.pop() ?? "";
      for (const line of lines) {
        /** @type {Reply} */
        const reply = JSON.parse(line);
        if (reply.error) throw new Error([reply.error.message, reply.error.nextAction].filter(Boolean).join("; "));
        receive(reply);
      }
    }
    return true;
  } catch (error) {
    if (!signal?.aborted) tell(error instanceof TypeError ? "The host is not answering." : /** @type {Error} */ (error).message);
    return false;
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 */
async function submit(form, submitter) {
  const body = new URLSearchParams([...new FormData(form, submitter)].map(([name, value]) => [name, String(value)]));
  // Fields shadow a form's own properties, and plugins name some of the fields.
  /** @param {string} name */
  const attribute = (name) => Element.prototype.getAttribute.call(form, name) ?? "";
  if (attribute("aria-busy") || (attribute("data-confirm") && !confirm(attribute("data-confirm")))) return;

  const output = document.getElementById(attribute("data-output"));
  const stop = output && document.getElementById("stop");
  const stopped = new AbortController();
  let next = attribute("data-next");
  output?.replaceChildren();
  if (stop) Object.assign(stop, { hidden: false, onclick: () => stopped.abort() });
  Element.prototype.setAttribute.call(form, "aria-busy", "true");
  const succeeded = await post(
    attribute("action"),
    body,
    (reply) => {
      next = reply.next ?? next;
      if (output && reply.value) output.append(`${reply.value}\n`);
      if (output && output.childNodes.length > keptValues) output.firstChild?.remove();
    },
    stopped.signal,
  );
  Element.prototype.removeAttribute.call(form, "aria-busy");
  if (stop) stop.hidden = true;

  if (succeeded && next) return location.assign(next);
  if (succeeded) {
    // A secret does not stay in the page, and is not sent or cleared again.
    for (const field of Element.prototype.querySelectorAll.call(form, "[data-once]")) {
      Object.assign(field, field.matches("[type=checkbox]") ? { checked: false } : { value: "" });
    }
    tell(attribute("data-done"));
  }
  await refresh();
}

export function wireForms() {
  document.addEventListener("submit", (event) => {
    event.preventDefault();
    submit(/** @type {HTMLFormElement} */ (event.target), event.submitter);
  });
}
