// Naming elements and lengths in a fault's line.

/**
 * Names an element so that it can be found in the source, with the nearest ancestor that has an id, or else a class.
 * @param {Element} element
 */
function sourceName(element) {
  const name = nameOf(element);
  if (/^[\w-]+(#|\[data-testid=)|^(html|body)\b/.test(name)) return name;
  const outer = selfAndAncestors(element)
    .slice(1, 5)
    .map(nameOf)
    .filter((other) => !/^(html|body)\b|#(root|app|__next|__nuxt)$/.test(other));
  const context =
    outer.find((other) => /^[\w-]+(#|\[data-testid=)/.test(other)) ?? (/^[\w-]+$/.test(name) ? outer.find((other) => /[.[]/.test(other)) : undefined);
  return context ? `${context} ${name}` : name;
}

/**
 * Names a text or a control, and quotes what it says.
 * @param {Item} item
 */
function itemName({ box, text, isValue }) {
  const root = native(box.element).getRootNode();
  const element = box.tag === "slot" && root instanceof ShadowRoot ? root.host : box.element;
  // A framework may split one sentence into several nodes.
  const isWhole = !isValue && (!text || box.end - box.index === 1) && !/^(select|textarea)$/.test(box.tag);
  const shown = (isWhole && textOf(box.element)) || collapseSpace(text);
  return sourceName(element) + (shown && ` ${quote(shown)}`);
}

/** @param {number} length */
function px(length) {
  return `${Math.round(length)}px`;
}

/** @param {Rect} rect */
function sizeOf(rect) {
  return `${Math.round(rect.right - rect.left)}x${px(rect.bottom - rect.top)}`;
}
