// The state of an element: hidden, disabled, checked.

/** @param {Element} element */
function isVisible(element) {
  return whyHidden(element) === "";
}

/**
 * Says why a user cannot see an element, or returns "".
 * @param {Element} element
 * @returns {string}
 */
function whyHidden(element, mayBeTransparent = false) {
  const list = native(element).localName === "option" && native(element).closest("select");
  if (list) return whyHidden(list, mayBeTransparent);
  for (const at of selfAndAncestors(element)) {
    const cause = hidingStyle(at, element, mayBeTransparent);
    if (cause) return at === element ? cause : `${cause} on ${nameOf(at)}`;
  }
  if (getComputedStyle(element).display !== "contents" && !native(element).checkVisibility()) {
    return native(element).closest("details:not([open])") ? "inside a closed details" : "not rendered";
  }
  const box = boxOf(element);
  if (!box) return native(element).childNodes.length === 0 ? "it is empty, and has no size" : "it has no size";
  if (isPastViewport(box) && selfAndAncestors(element).some(isFixedOffscreen)) return "off the screen";
  const leftEdge = getComputedStyle(native(document).documentElement).direction === "rtl" ? -Infinity : -scrollX;
  const isOff = box.right <= leftEdge || box.bottom <= -scrollY;
  return isOff && !selfAndAncestors(element).some(isScrolled) ? "off the screen" : "";
}

/**
 * @param {Element} at the element or an ancestor
 * @param {Element} element
 * @param {boolean} mayBeTransparent
 */
function hidingStyle(at, element, mayBeTransparent) {
  const style = getComputedStyle(at);
  if (style.display === "none") return native(at).hasAttribute("hidden") ? "the hidden attribute" : "display: none";
  if (style.opacity === "0" && !mayBeTransparent) return "opacity: 0";
  if (style.visibility !== "visible" && getComputedStyle(element).visibility !== "visible") {
    const parent = parentOrHost(at);
    if (!parent || getComputedStyle(parent).visibility === "visible") return `visibility: ${style.visibility}`;
  }
  return isCollapsed(at, style) && !escapes(element, at) ? "collapsed to no size" : "";
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isCollapsed(element, style) {
  const clips = style.overflow !== "visible" && !/^(inline|contents)$/.test(style.display) && !native(element).matches("html, body, hr, option");
  return clips && element instanceof HTMLElement && (native(element).clientHeight === 0 || native(element).clientWidth === 0);
}

/**
 * Matches a fixed element outside the viewport, such as a closed drawer. Scrolling cannot reach it.
 * @param {Element} element
 */
function isFixedOffscreen(element) {
  return element instanceof HTMLElement && getComputedStyle(element).position === "fixed" && !native(element).offsetParent && isPastViewport(native(element).getBoundingClientRect());
}

/** @param {DOMRect} box */
function isPastViewport(box) {
  return box.left >= innerWidth || box.top >= innerHeight;
}

/**
 * Reports whether fixed or absolute positioning may take an element out of an ancestor's box.
 * @param {Element} element
 * @param {Element} outer
 */
function escapes(element, outer) {
  const chain = selfAndAncestors(element);
  const escaping = getComputedStyle(outer).position === "static" ? /fixed|absolute/ : /fixed/;
  return chain.slice(0, chain.indexOf(outer)).some((at) => escaping.test(getComputedStyle(at).position));
}

/** @param {Element} element */
function isScrolled(element) {
  return element !== native(document).scrollingElement && (native(element).scrollTop !== 0 || native(element).scrollLeft !== 0);
}

/**
 * Returns the box of a node or, if that is empty, of its first descendant with a size.
 * @param {Node} node
 * @returns {DOMRect | undefined}
 */
function boxOf(node) {
  const box = node instanceof Element ? native(node).getBoundingClientRect() : textBox(node);
  if (box.width > 0 && box.height > 0) return box;
  for (const child of node instanceof Element ? renderedChildren(node) : []) {
    const inner = boxOf(child);
    if (inner) return inner;
  }
}

/** @param {Node} node */
function textBox(node) {
  const range = native(document).createRange();
  range.selectNodeContents(node);
  return range.getBoundingClientRect();
}

/** @param {Element} element */
function isEnabled(element) {
  return !native(element).matches(":disabled") && !native(element).closest('[aria-disabled="true"]');
}

/** @param {Element} element */
function isChecked(element) {
  return native(controlOf(element)).matches(':checked, [aria-checked="true"]');
}

/**
 * Returns a label's control, or else the element.
 * @param {Element} element
 * @returns {Element}
 */
function controlOf(element) {
  return (element instanceof HTMLLabelElement && element.control) || element;
}

/** @param {Element} element */
function currentValue(element) {
  const control = controlOf(element);
  return !(control instanceof HTMLFormElement) && "value" in control ? String(control.value) : textOf(control);
}
