// Finding where to click an element, and checking that the click hit it.

/**
 * Finds a point at which a click reaches the element, once it has stopped moving.
 * @param {string} selector
 * @param {Element} element
 * @param {(element: Element) => Point | undefined} findPoint
 * @returns {Promise<Readiness>}
 */
async function findClickPoint(selector, element, findPoint = pointOn) {
  // A fixed bar or banner may cover any part of the viewport.
  for (const block of /** @type {const} */ (["center", "start", "end", "center"])) {
    if (!findPoint(element)) native(element).scrollIntoView({ block, inline: "nearest", behavior: "instant" });
  }
  const before = boxOf(element);
  await nextFrame();
  await nextFrame();
  const box = boxOf(element);
  const ancestors = selfAndAncestors(element);
  const isAnimated = finiteAnimations().some(({ effect }) => effect instanceof KeyframeEffect && effect.target && ancestors.includes(effect.target));
  if (isAnimated || !box || !before || Math.hypot(box.x - before.x, box.y - before.y) > 2) return { miss: `${selector} keeps moving` };
  const point = findPoint(element);
  if (point) return { point };
  if (getComputedStyle(element).pointerEvents === "none") return { miss: `${selector} takes no clicks (pointer-events: none)` };
  const cover = elementAt(box.x + box.width / 2, box.y + box.height / 2);
  if (!cover) return { miss: `${selector} is outside the viewport, and scrolling does not reach it` };
  const layer = selfAndAncestors(cover).findLast((at) => !ancestors.includes(at) && getComputedStyle(at).position !== "static") ?? cover;
  const text = ancestors.includes(layer) ? "" : textOf(layer);
  return { miss: `${selector} is covered by ${nameOf(layer)}${text && ` (${quote(text)})`}` };
}

/** @param {Element} element */
function pointOn(element) {
  const whole = boxOf(element);
  for (const box of whole ? [whole, ...native(element).getClientRects()] : []) {
    for (const fraction of [0.5, 0.2, 0.8]) {
      const point = { x: box.x + box.width * fraction, y: box.y + box.height * fraction };
      const hit = elementAt(point.x, point.y);
      if (hit && reaches(selfAndAncestors(hit), element)) return point;
    }
  }
}

/**
 * Returns the element at a point, also inside open shadow roots.
 * @param {number} x
 * @param {number} y
 */
function elementAt(x, y) {
  let hit = native(document).elementFromPoint(x, y);
  while (hit && !DEV_ELEMENTS.has(native(hit).localName)) {
    const inner = native(hit).shadowRoot?.elementFromPoint(x, y);
    if (!inner || inner === hit) break;
    hit = inner;
  }
  /** @param {DOMRect} box */
  const holdsPoint = (box) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;
  // For slotted text, elementFromPoint returns the host instead of the slot.
  const slot = [...((hit && native(hit).shadowRoot)?.querySelectorAll("slot") ?? [])].find((candidate) =>
    candidate.assignedNodes().some((node) => node instanceof Text && holdsPoint(textBox(node))),
  );
  return slot ?? hit;
}

/**
 * @param {EventTarget[]} path the click's event path
 * @param {Element} element
 */
function reaches(path, element) {
  return path.some((at) => at instanceof Element && (at === element || controlOf(at) === element));
}

/** @type {{control: Element, missed: boolean, guard: AbortController} | undefined} */
let lastClick;

/**
 * Blocks the next click if it hits another element, because the layout may shift before the click arrives.
 * @param {Element | undefined} clickTarget
 * @param {Element} control
 */
function guardClick(clickTarget, control) {
  lastClick?.guard.abort();
  const click = { control, missed: false, guard: new AbortController() };
  lastClick = click;
  let presses = 0;
  /** @param {Event} event */
  const intercept = (event) => {
    if (!event.isTrusted) return;
    // Only the first press counts, because it may replace the element before the second.
    if (event.type === "pointerdown" && presses++ === 0) click.missed = !clickTarget || !reaches(event.composedPath(), clickTarget);
    if (!click.missed) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of ["pointerdown", "pointerup", "click", "dblclick"]) window.addEventListener(type, intercept, { capture: true, signal: click.guard.signal });
}

/** Removes the guard, and reports whether the click must be repeated. */
function clickMissed() {
  lastClick?.guard.abort();
  return lastClick?.missed ?? false;
}

/**
 * @param {boolean} checked
 * @param {string} selector
 */
function confirmToggle(checked, selector) {
  const isStuck = lastClick && native(lastClick.control).isConnected && isChecked(lastClick.control) !== checked;
  return { miss: isStuck ? `${selector} stays ${checked ? "unchecked" : "checked"} after a click` : "" };
}
