// The in-page part of dragging an element, or a file from the desktop.

/** @type {{start?: Event, over?: Event, source?: Element, place?: (Element | null)[], hasChanged?: boolean, listeners: AbortController} | undefined} */
let currentDrag;

/**
 * Records how the page reacts to a drag.
 * @param {Element} [source] if the drag starts in this document
 */
function watchDrag(source) {
  currentDrag?.listeners.abort();
  /** @type {NonNullable<typeof currentDrag>} */
  const drag = { source, place: source && placeOf(source), listeners: new AbortController() };
  currentDrag = drag;
  const observer = new MutationObserver(() => (drag.hasChanged = true));
  observer.observe(document, { subtree: true, childList: true, attributes: true });
  drag.listeners.signal.onabort = () => observer.disconnect();
  window.addEventListener("dragstart", (event) => (drag.start = event), { capture: true, signal: drag.listeners.signal });
  window.addEventListener("dragover", (event) => (drag.over = event), { capture: true, signal: drag.listeners.signal });
}

/** @param {Element} element */
function placeOf(element) {
  return selfAndAncestors(element).flatMap((at) => [native(at).parentElement, native(at).previousElementSibling]);
}

/** Waits for the timer that a library may set to tell a long press from a click. */
async function awaitLongPress() {
  expectActivity();
  for (const end = now() + POLLING_MS; busyFor(POLLING_MS, 0) > 0 && now() < end; ) await pause(20);
}

async function nativeDragStarted() {
  await nextFrame();
  return currentDrag?.start?.defaultPrevented === false;
}

/**
 * Finds the middle of a drop target's visible part. It ignores covers, because what is dragged is one.
 * @param {Element} element
 * @returns {Promise<Readiness>}
 */
async function findDropPoint(element) {
  if (!currentDrag?.source) watchDrag();
  const visibleBox = () => new Promise((resolve) => {
    const observer = new IntersectionObserver(([entry]) => {
      observer.disconnect();
      resolve(entry);
    });
    observer.observe(element);
  });
  let { intersectionRatio, intersectionRect: box } = await visibleBox();
  if (intersectionRatio < 0.5) {
    native(element).scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    await nextFrame();
    ({ intersectionRatio, intersectionRect: box } = await visibleBox());
  }
  if (intersectionRatio === 0) box = boxOf(element) ?? box;
  return { point: { x: box.x + box.width / 2, y: box.y + box.height / 2 } };
}

/** Ends the watch. refusal says why an HTML drop would do nothing. Some lists reorder while an item is dragged, and never take the drop. */
async function dragEffect() {
  await nextFrame();
  const { over, source, place, hasChanged = false } = currentDrag ?? {};
  currentDrag?.listeners.abort();
  currentDrag = undefined;
  const hasMoved = source && (!native(source).isConnected || placeOf(source).some((at, index) => at !== place?.[index]));
  const under = over?.target instanceof Element ? over.target : undefined;
  if (hasMoved || over?.defaultPrevented || (under && native(under).matches(":read-write, input[type=file]"))) return { hasChanged };
  return { hasChanged, refusal: under ? `no dragover listener of ${nameOf(under)} calls preventDefault()` : "it gets no dragover event" };
}
