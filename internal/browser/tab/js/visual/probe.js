// Asking the browser what lies at a point, which may need scrolling that the page must not notice.

/**
 * Lists the elements that are painted over a box at a point, the topmost first. It misses those that take no clicks.
 * @param {Survey} page
 * @param {Box} box
 * @param {{x: number, y: number}} point
 */
function elementsOver(page, box, point) {
  page.probes--;
  const { x, y } = bringIntoView(page, box, point);
  const root = /** @type {Document | ShadowRoot} */ (native(box.element).getRootNode());
  const stack = native(root).elementsFromPoint(x, y),
    own = selfAndAncestors(box.element);
  const end = stack.findIndex((element) => own.includes(element));
  page.probes -= stack.length / 20;
  return stack.slice(0, end < 0 ? 40 : Math.min(end, 40));
}

/**
 * Reports whether something may hide a box at a point, as a dialog or a later slide does.
 * @param {Survey} page
 * @param {Box} box
 * @param {{x: number, y: number}} point
 */
function isPaintedOver(page, box, point) {
  return page.probes <= 0 || elementsOver(page, box, point).some((element) => coverageOf(element) > 0.6 || native(element).shadowRoot);
}

/**
 * Scrolls a point of a box into view, and returns where it then is.
 * @param {Survey} page
 * @param {Box} box
 * @param {{x: number, y: number}} point
 * @param {number} [place] where to bring it even if it is in view, from 0 for the top to 1 for the bottom
 */
function bringIntoView(page, box, point, place) {
  const chain = boxChain(box);
  const anchor = chain.find((at) => at.display !== "contents") ?? box;
  const locate = () => {
    const { left, top } = native(anchor.element).getBoundingClientRect();
    return { x: point.x + left - anchor.rect.left, y: point.y + top - anchor.rect.top };
  };
  const { scrollingElement } = native(document);
  for (const scroller of [...chain.filter((at) => at.scrolls).map((at) => at.element), ...(scrollingElement && !fixedLayerOf(box) ? [scrollingElement] : [])]) {
    const own = native(scroller),
      at = locate();
    const port = scroller === scrollingElement ? page.screen : own.getBoundingClientRect();
    const left = at.x > port.left + 1 && at.x < port.right - 1 ? 0 : at.x - centerOf(port).x;
    const top = place === undefined && at.y > port.top + 1 && at.y < port.bottom - 1 ? 0 : at.y - port.top - heightOf(port) * (place ?? 0.5);
    if (left === 0 && top === 0) continue;
    if (page.scrolled.size === 0) muteScrollEvents();
    if (!page.scrolled.has(scroller)) page.scrolled.set(scroller, [own.scrollLeft, own.scrollTop]);
    own.scrollBy({ left, top, behavior: "instant" });
  }
  return locate();
}

/** The rules scroll and return within one task, so only these events could tell the page. */
function muteScrollEvents() {
  const muted = new AbortController();
  for (const type of ["scroll", "scrollend"])
    window.addEventListener(type, (event) => event.stopImmediatePropagation(), { capture: true, signal: muted.signal });
  nextFrame()
    .then(nextFrame)
    .then(() => muted.abort());
}

/** @param {Survey} page */
function restoreScrolling(page) {
  for (const [scroller, [left, top]] of page.scrolled) native(scroller).scrollTo({ left, top, behavior: "instant" });
}
