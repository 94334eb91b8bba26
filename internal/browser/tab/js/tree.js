// The page as one tree, including open shadow roots.

/** Elements that dev servers add to a page. They are not part of the app. */
const DEV_ELEMENTS = new Set(["nextjs-portal", "next-route-announcer", "vite-error-overlay", "astro-dev-toolbar"]);

/**
 * Lists the elements under a root in document order.
 * @param {ParentNode} root
 * @param {Element[]} found
 */
function elementsIn(root = document, found = []) {
  for (const element of native(root).querySelectorAll("*")) {
    found.push(element);
    const { shadowRoot, localName } = native(element);
    if (shadowRoot && !DEV_ELEMENTS.has(localName)) elementsIn(shadowRoot, found);
  }
  return found;
}

/** Lists the frames that have the page's own origin. */
function sameOriginFrames() {
  return [...native(document).querySelectorAll("iframe")].filter((frame) => frame.contentDocument);
}

/** @param {Element} element */
function parentOrHost(element) {
  const parent = native(element).parentNode;
  return parent instanceof ShadowRoot ? parent.host : native(element).parentElement;
}

/**
 * Lists an element and its ancestors in the rendered tree, innermost first.
 * @param {Element} element
 */
function selfAndAncestors(element) {
  const chain = [];
  for (let at = /** @type {Element | null} */ (element); at; at = native(at).assignedSlot ?? parentOrHost(at)) chain.push(at);
  return chain;
}

/**
 * @param {Element} element
 * @returns {Node[]}
 */
function renderedChildren(element) {
  if (DEV_ELEMENTS.has(native(element).localName)) return [];
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length > 0 ? assigned : [...native(native(element).shadowRoot ?? element).childNodes];
}

/**
 * Drops the elements that contain another one in the list.
 * @param {Element[]} elements
 */
function innermost(elements) {
  const outer = new Set(elements.flatMap((element) => selfAndAncestors(element).slice(1)));
  return elements.filter((element) => !outer.has(element));
}

/** @param {string} text */
function collapseSpace(text) {
  return text.replace(/\s+/g, " ").trim();
}

/**
 * Returns the visible text of an element, without CSS text-transform.
 * @param {Element} element
 */
function textOf(element) {
  return collapseSpace(rawTextOf(element));
}

/**
 * @param {Element} element
 * @returns {string}
 */
function rawTextOf(element) {
  const style = getComputedStyle(element);
  const { display, visibility, opacity } = style;
  if (display === "none" || opacity === "0" || native(element).matches("noscript, iframe, details:not([open]) > :not(summary)")) return "";
  if (isCollapsed(element, style) && native(element).checkVisibility() && !elementsIn(element).some((inner) => escapes(inner, element))) return "";
  const gap = /^(inline|contents)/.test(display) && native(element).localName !== "br" ? "" : " ";
  let text = element instanceof HTMLInputElement && /^(button|submit|reset)$/.test(element.type) ? element.value : "";
  const isShown = visibility === "visible" && !native(element).matches("details:not([open])");
  for (const child of renderedChildren(element)) {
    if (child instanceof Element) text += rawTextOf(child);
    else if (child instanceof Text && isShown) text += child.data;
  }
  return gap + text + gap;
}

/**
 * Also matches the text after CSS text-transform, because that is what a user reads.
 * @param {Element} element
 * @param {string} text
 */
function showsText(element, text) {
  const own = textOf(element);
  const wanted = collapseSpace(text);
  if (own.includes(wanted)) return true;
  const inOtherCase = own.toLowerCase().includes(wanted.toLowerCase());
  return inOtherCase && element instanceof HTMLElement && collapseSpace(native(element).innerText).includes(wanted);
}
