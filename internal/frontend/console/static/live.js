// Keeps a page current: whenever the host says that something changed, the page
// is fetched again and the children of each [data-live] region are reconciled.

const pollMs = 2000;

/** The markup that each child was served with, before anyone typed into it. @type {WeakMap<Element, string>} */
const served = new WeakMap();

/** @param {ParentNode} root */
function adopt(root) {
  for (const child of root.querySelectorAll("[data-live] > *")) served.set(child, child.outerHTML);
  for (const time of root.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
  }
}

/**
 * Children that have not changed stay in place, with their focus and input.
 * @param {Element} region
 * @param {Element} fresh
 */
function reconcile(region, fresh) {
  const unclaimed = [...region.children];
  const wanted = [...fresh.children].map((child) => {
    const at = unclaimed.findIndex((old) => served.get(old) === served.get(child));
    return unclaimed.splice(at, at < 0 ? 0 : 1)[0] ?? child;
  });
  for (const old of unclaimed) old.remove();
  wanted.forEach((child, at) => {
    if (region.children[at] !== child) region.insertBefore(child, region.children[at] ?? null);
  });
}

async function load() {
  const response = await fetch(location.href);
  if (response.status === 401) return location.reload();
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const focused = document.activeElement;
  adopt(page);
  document.title = page.title;
  for (const region of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(region.id);
    if (fresh) reconcile(region, fresh);
  }
  if (focused && !focused.isConnected) {
    (document.getElementById(focused.id) ?? document.getElementById("main"))?.focus({ preventScroll: true });
  }
  document.dispatchEvent(new Event("refreshed"));
}

let loading = Promise.resolve();
let queued = false;

/** Loads one at a time, so that an older page never replaces a newer one. */
export function refresh() {
  if (!queued) {
    queued = true;
    loading = loading.then(() => {
      queued = false;
      return load().catch(() => {}); // the event stream reports an absent host
    });
  }
  return loading;
}

export function stayLive() {
  const offline = /** @type {HTMLElement} */ (document.getElementById("offline"));
  /** @type {EventSource | undefined} */
  let events;
  // A browser allows few connections to one address, so hidden tabs give theirs up.
  const listen = () => {
    events?.close();
    if (document.hidden) return;
    events = new EventSource("/events");
    events.onmessage = refresh;
    events.onopen = () => {
      offline.hidden = true;
      document.dispatchEvent(new Event("connected"));
    };
    events.onerror = () => {
      offline.hidden = false;
      if (events?.readyState === EventSource.CLOSED) refresh(); // refused, not absent
    };
  };
  adopt(document);
  listen();
  document.addEventListener("visibilitychange", listen);
  addEventListener("pagehide", () => events?.close());
  // Logs and queues change without an event, and a hidden tab's title has the count.
  setInterval(() => (document.hidden || document.querySelector("[data-poll]")) && refresh(), pollMs);
}
