rules.blank = blankReason;

/** Says why the page shows nothing, or returns "". */
function blankReason() {
  const { contentType, body } = native(document);
  // Chromium treats an empty response without a Content-Type as plain text.
  if (contentType === "text/plain" && !body?.textContent.trim()) return "the page is blank: the answer is empty";
  if (!contentType.includes("html") || (body && showsSomething(body))) return "";
  const mounts = [...(body?.children ?? [])].filter((element) => !native(element).matches("script, style, link, noscript, template"));
  const withText = [body, ...elementsIn(body ?? document)].find((element) => element && hasOwnText(element) && !native(element).matches("script, style, noscript, title"));
  const hidden = withText && whyHidden(withText);
  if (hidden) return `the page is blank: ${nameOf(withText)} is hidden (${hidden})`;
  const mount = mounts.find((element) => native(element).hasAttribute("id")) ?? mounts.find((element) => !DEV_ELEMENTS.has(native(element).localName));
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
    (localName.includes("-") && !shadowRoot && element.matches(":defined:empty") && !DEV_ELEMENTS.has(localName));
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
