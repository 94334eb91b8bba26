rules.overflow = (all) => {
  if (!native(document).contentType.includes("html") || !describeOverflow(all)) return "";
  // An element that slides in from the side overflows only until its animation ends.
  for (const animation of finiteAnimations()) animation.finish();
  return describeOverflow(all);
};

/**
 * Describes a page that scrolls sideways, naming the element that sticks out furthest.
 * @param {Element[]} all
 */
function describeOverflow(all) {
  const { scrollingElement, documentElement, body } = native(document);
  const { clientWidth, scrollWidth } = scrollingElement ?? documentElement;
  const root = getComputedStyle(documentElement);
  const viewportStyle = root.overflowX === "visible" && body ? getComputedStyle(body) : root;
  if (scrollWidth <= clientWidth + 1 || /hidden|clip/.test(viewportStyle.overflowX)) return "";
  const isRTL = getComputedStyle(body ?? documentElement).direction === "rtl";
  /** @param {DOMRect} box */
  const reach = (box) => Math.round(isRTL ? clientWidth - box.left - scrollX : box.right + scrollX);
  const head = `content is ${scrollWidth}px wide in a ${clientWidth}px viewport`;
  /** @param {(element: Element) => DOMRect} measure */
  const furthest = (measure) => sortByScore(all, (element) => reach(measure(element)), clientWidth + 2).find(widensPage);
  const wide = furthest((element) => native(element).getBoundingClientRect());
  if (wide) return `${head}: ${uniqueSelector(wide, all)} reaches ${reach(native(wide).getBoundingClientRect())}px`;
  const unwrapped = furthest((element) => (hasOwnText(element) && getComputedStyle(element).overflowX === "visible" ? textBox(element) : new DOMRect()));
  return unwrapped ? `${head}: the text of ${uniqueSelector(unwrapped, all)} does not wrap` : head;
}

/** @param {Element} element */
function widensPage(element) {
  return selfAndAncestors(element).every((at) => {
    const style = getComputedStyle(at);
    const clips = at !== element && style.overflowX !== "visible" && !native(at).matches("html, body");
    return style.position !== "fixed" && (!clips || escapes(element, at));
  });
}
