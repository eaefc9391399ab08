// Makes the page like a fresh copy by changing only what differs, so that focus,
// selection and a click in progress survive.
//
// Only attributes are copied. A browser lets a field follow its value attribute
// until someone types in it, and keeps what they typed from then on.

/** The attributes that the person or a script sets, and that the host never sends. */
const ownAttributes = new Set(["open", "aria-busy", "aria-disabled", "aria-invalid", "aria-errormessage", "data-down"]);

/**
 * Nodes with the same key are the same thing. A form's own id property may be one of its fields.
 * @param {Node} node
 */
function keyOf(node) {
  return node instanceof Element ? [node.nodeName, node.getAttribute("id"), node.getAttribute("name")].join(" ") : node.nodeName;
}

/** @param {Node} node */
const isError = (node) => node instanceof Element && node.hasAttribute("data-error");

/**
 * @param {Element} old
 * @param {Element} fresh
 */
function copyAttributes(old, fresh) {
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && !ownAttributes.has(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
}

/**
 * Returns the children that old should have: its own where fresh has their like, and else fresh's.
 * @param {Element} old
 * @param {Element} fresh
 */
function matchChildren(old, fresh) {
  const unclaimed = Map.groupBy(
    [...old.childNodes].filter((child) => !isError(child)),
    keyOf,
  );
  const wanted = [...fresh.childNodes].map((child) => {
    const match = unclaimed.get(keyOf(child))?.shift();
    if (match) morph(match, child);
    return match ?? child;
  });
  for (const gone of [...unclaimed.values()].flat()) gone.remove();
  return wanted;
}

/**
 * Moves text where there is a choice, since an element that is moved loses the focus.
 * @param {Element} parent
 * @param {Node[]} children
 */
function arrange(parent, children) {
  let next = parent.firstChild;
  for (const child of children) {
    while (next && next !== child && child instanceof Element && !(next instanceof Element)) next = next.nextSibling;
    if (next === child) next = next.nextSibling;
    else parent.insertBefore(child, next);
  }
}

/**
 * An element with data-own belongs to a script, and one with data-unchanged stands for what is there.
 * @param {Node} old
 * @param {Node} fresh
 */
export function morph(old, fresh) {
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
  } else if (!old.hasAttribute("data-own") && !fresh.hasAttribute("data-unchanged")) {
    copyAttributes(old, fresh);
    arrange(old, matchChildren(old, fresh));
  }
}
