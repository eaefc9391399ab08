// Sends forms in the background, so that a refusal loses nothing that was typed.
import { refresh } from "./live.js";
import { clearErrors, fieldsOf, showError, tell } from "./messages.js";
import { isResting, restAfterActing } from "./once.js";

/** @typedef {import("./messages.js").Failure} Failure */
/** @typedef {{next?: string, value?: string, error?: Failure}} Reply */

const keptValues = 500;

/**
 * Posts fields, and hands each line of the answer to receive.
 * @param {string} path
 * @param {URLSearchParams} body
 * @param {(reply: Reply) => void} [receive]
 * @param {AbortSignal} [signal]
 * @returns {Promise<Failure | undefined>}
 */
export async function post(path, body, receive = () => {}, signal = undefined) {
  try {
    const response = await fetch(path, { method: "POST", body, signal: signal ?? null });
    if (!response.ok || !response.body) return { message: `The console refused that (${response.status}). Reload the page.` };
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = "", chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const lines = (rest + chunk.value).split("\n");
      rest = lines.pop() ?? "";
      for (const line of lines) {
        /** @type {Reply} */
        const reply = JSON.parse(line);
        if (reply.error) return reply.error;
        receive(reply);
      }
    }
  } catch {
    if (!signal?.aborted) return { message: "The host is not answering." };
  }
}

/** @param {import("./messages.js").Field} field */
function isUntouched(field) {
  if (!(field instanceof HTMLSelectElement)) return field.value === field.defaultValue;
  const served = [...field.options].find((option) => option.defaultSelected) ?? field.options[0];
  return field.value === served?.value;
}

/**
 * A form with data-changes-only leaves out what was not changed here, since it may have been changed elsewhere.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 */
function bodyOf(form, submitter) {
  const body = new URLSearchParams([...new FormData(form, submitter)].map(([name, value]) => [name, String(value)]));
  if ("changesOnly" in form.dataset) {
    for (const field of fieldsOf(form).filter(isUntouched)) body.delete(field.name);
  }
  return body;
}

/**
 * Posts a form whose answer is values to show, until they end or the person stops them.
 * @param {string} path
 * @param {URLSearchParams} body
 * @param {HTMLElement} output
 */
async function postForOutput(path, body, output) {
  const stop = /** @type {HTMLElement} */ (document.getElementById("stop"));
  const stopped = new AbortController();
  /** @param {Reply} reply */
  const show = (reply) => {
    output.append(`${reply.value}\n`);
    if (output.childNodes.length > keptValues) output.firstChild?.remove();
  };
  output.replaceChildren();
  Object.assign(stop, { hidden: false, onclick: () => stopped.abort() });
  const failure = await post(path, body, show, stopped.signal);
  stop.hidden = true;
  return failure;
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 */
async function submit(form, submitter) {
  // Read first, since the page may change while a question is open.
  const body = bodyOf(form, submitter);
  const path = form.getAttribute("action") ?? "";
  let { next, done = "", confirm: question, output: outputId = "" } = form.dataset;
  if (form.ariaBusy || isResting(submitter) || (question && !confirm(question))) return;

  clearErrors(form);
  form.ariaBusy = "true";
  const output = document.getElementById(outputId);
  const failure = await (output ? postForOutput(path, body, output) : post(path, body, (reply) => (next = reply.next ?? next)));
  if (!failure && next) return location.assign(next); // and it stays busy until then

  await refresh();
  form.ariaBusy = null;
  if (failure) return showError(failure, form, body);
  restAfterActing(submitter);
  if (!output && !("keep" in form.dataset)) form.reset(); // so that its fields follow the host again, and no secret stays
  tell(done);
}

export function wireForms() {
  document.addEventListener("submit", (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target);
    if (form.getAttribute("method") !== "post") return; // a search, which the browser sends
    event.preventDefault();
    submit(form, event.submitter);
  });
  // The browser may bring a page back as it was left.
  addEventListener("pageshow", () => {
    for (const form of document.forms) form.ariaBusy = null;
  });
}
