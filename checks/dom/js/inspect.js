// The default checks that only the page can make.

function inspect() {
  const isHTML = native(document).contentType.includes("html");
  const all = elementsIn();
  return {
    overlay: errorOverlay(),
    blank: blankness(),
    overflow: isHTML ? lastingOverflow(all) : "",
    brokenImages: brokenImages(all),
    hints: hints(all),
  };
}

/** Words a page that shows nothing. */
function blankness() {
  const { contentType, body } = native(document);
  // A browser takes an empty answer without a type for plain text.
  if (contentType === "text/plain" && !body?.textContent.trim()) return "the page is blank: the answer is empty";
  if (!contentType.includes("html") || (body && showsSomething(body))) return "";
  const mounts = [...(body?.children ?? [])].filter((element) => !native(element).matches("script, style, link, noscript, template"));
  const filled = [body, ...elementsIn(body ?? document)].find((element) => element && hasOwnText(element) && !native(element).matches("script, style, noscript, title"));
  const hidden = filled && whyHidden(filled);
  if (hidden) return `the page is blank: ${nameOf(filled)} is hidden (${hidden})`;
  const mount = mounts.find((element) => native(element).hasAttribute("id")) ?? mounts.find((element) => !TOOLING.has(native(element).localName));
  return `the page is blank: ${mount ? nameOf(mount) : "body"} is empty`;
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
function showsSomething(element) {
  const style = getComputedStyle(element);
  const { localName, shadowRoot } = native(element);
  if (style.display === "none" || localName === "noscript" || isForScreenReaders(element, style)) return false;
  const isContent =
    hasOwnText(element) ||
    native(element).matches("img, svg, canvas, video, audio, iframe, frame, embed, object, input, button, select, textarea, progress") ||
    style.backgroundImage.includes("url(") ||
    // A custom element without an open shadow root may have a closed one.
    (localName.includes("-") && !shadowRoot && element.matches(":defined:empty") && !TOOLING.has(localName));
  if (isContent && isVisible(element)) return true;
  return renderedChildren(element).some((child) => child instanceof Element && showsSomething(child));
}

/**
 * Skip links and announcers are clipped to one pixel.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isForScreenReaders(element, style) {
  return style.overflow !== "visible" && style.width === "1px" && style.height === "1px" && !native(element).matches("html, body");
}

/**
 * What slides in from the side sticks out only until it has arrived.
 * @param {Element[]} all
 */
function lastingOverflow(all) {
  if (!overflow(all)) return "";
  for (const animation of passingAnimations()) animation.finish();
  return overflow(all);
}

/**
 * Words a page that scrolls sideways, and names what sticks out furthest.
 * @param {Element[]} all
 */
function overflow(all) {
  const { scrollingElement, documentElement, body } = native(document);
  const { clientWidth, scrollWidth } = scrollingElement ?? documentElement;
  const root = getComputedStyle(documentElement);
  const governing = root.overflowX === "visible" && body ? getComputedStyle(body) : root;
  if (scrollWidth <= clientWidth + 1 || /hidden|clip/.test(governing.overflowX)) return "";
  const leftwards = getComputedStyle(body ?? documentElement).direction === "rtl";
  /** @param {DOMRect} box */
  const reach = (box) => Math.round(leftwards ? clientWidth - box.left - scrollX : box.right + scrollX);
  const head = `content is ${scrollWidth}px wide in a ${clientWidth}px viewport`;
  /** @param {(element: Element) => DOMRect} measure */
  const furthest = (measure) => bestFirst(all, (element) => reach(measure(element)), clientWidth + 2).find(widensPage);
  const wide = furthest((element) => native(element).getBoundingClientRect());
  if (wide) return `${head}: ${selectorOf(wide, all)} reaches ${reach(native(wide).getBoundingClientRect())}px`;
  const wordy = furthest((element) => (hasOwnText(element) && getComputedStyle(element).overflowX === "visible" ? textBox(element) : new DOMRect()));
  return wordy ? `${head}: the text of ${selectorOf(wordy, all)} does not wrap` : head;
}

/** @param {Element} element */
function widensPage(element) {
  return lineage(element).every((at) => {
    const style = getComputedStyle(at);
    const clips = at !== element && style.overflowX !== "visible" && !native(at).matches("html, body");
    return style.position !== "fixed" && (!clips || escapes(element, at));
  });
}

/** @param {Element[]} all */
function brokenImages(all) {
  return all
    .filter((element) => element instanceof HTMLImageElement)
    .filter((image) => image.complete && image.naturalWidth === 0 && image.currentSrc && image.checkVisibility())
    .slice(0, 50)
    .map((image) => ({ url: image.currentSrc.slice(0, 2000), name: nameOf(image) }));
}

/**
 * What the page tells its visitor about a failure: alerts, and fields that it refuses.
 * @param {Element[]} all
 */
function hints(all) {
  const alerts = innermost(all.filter((element) => native(element).matches("[role=alert], .error, .errorlist, .alert, .flash") && textOf(element)));
  const refused = all.filter((element) => "validationMessage" in native(element) && native(element).matches(":user-invalid"));
  return [
    ...alerts.filter(isVisible).map((alert) => `${nameOf(alert)} says ${quote(textOf(alert))}`),
    ...refused.map((field) => `${nameOf(field)} is invalid: ${quote(/** @type {HTMLInputElement} */ (field).validationMessage)}`),
  ].slice(0, 3);
}
