// Controls under something that takes their clicks.

/**
 * @param {Survey} page
 * @returns {Generator<Sighting>}
 */
function* coveredControls(page) {
  /** @type {Map<Element, Box> | undefined} */
  let boxes;
  /** @type {Set<Element>} */
  const excused = new Set();
  for (const item of controlsToTest(page)) {
    if (page.probes <= 0) return;
    const hit = coverOf(page, item),
      control = item.box.element;
    if (!hit || (!item.text && standsInFor(hit, control))) continue;
    const cover = coveringLayer(hit, control);
    boxes ??= new Map(page.boxes.map((box) => [box.element, box]));
    if (excused.has(cover) || isMeantToCover(page, item.box, hit, cover, boxes.get(cover))) excused.add(cover);
    else if (isExposed(page, item, cover) && !scrollsClear(page, item))
      yield { kind: "covered", elements: [control], cause: cover, describe: () => describeCover(page, item, hit, cover) };
  }
}

/**
 * @param {Survey} page
 * @param {Item} item
 * @param {Element} hit
 * @param {Element} cover
 */
function describeCover(page, item, hit, cover) {
  const subject = itemName(item),
    effect = item.text ? "" : ", which takes its clicks";
  const sunken = sunkenBox(item.box);
  if (sunken) return { subject, fault: `lies under ${sourceName(hit)}${effect}`, rule: causeIn(page, sunken.element, "z-index") };
  if (selfAndAncestors(item.box.element).includes(hit) || (hit === cover && getComputedStyle(hit).position === "static" && pseudoLayers(hit).length > 0)) {
    return { subject, fault: `lies under the ::before or ::after of ${sourceName(hit)}${effect}` };
  }
  const size = sizeOf(native(cover).getBoundingClientRect()) + (isInvisible(hit, cover) ? ", invisible" : "");
  return { subject, fault: `lies under ${sourceName(cover)} (${size})${effect}`, rule: causeIn(page, cover, "position", "z-index", "opacity") };
}

/**
 * Returns the box whose negative z-index puts a control behind the page. One that is absolute is put away on purpose.
 * @param {Box} control
 */
function sunkenBox(control) {
  return boxChain(control).find((at) => at.position === "relative" && Number(at.style.zIndex) < 0);
}

/**
 * Reports whether a cover paints nothing where it was hit.
 * @param {Element} hit
 * @param {Element} cover
 */
function isInvisible(hit, cover) {
  const chain = selfAndAncestors(hit);
  const showsText = hasOwnText(hit) && native(hit).checkVisibility(IF_SHOWN);
  return !showsText && chain.slice(0, chain.indexOf(cover) + 1).every((at) => coverageOf(at) < 0.05);
}

/**
 * Picks the controls that something may cover, buttons and fields first, and the page's first heading.
 * @param {Survey} page
 */
function controlsToTest(page) {
  const hasLayers = page.boxes.some((box) => box.position !== "static");
  const heading = hasLayers ? page.texts.find(({ box }) => /^h[12]$/.test(blockOf(box).tag)) : undefined;
  const inReach = page.controls.filter(
    ({ rect, reach, box }) => !box.isMoving && hasPoint(reach, centerOf(rect)) && (hasLayers || (box.tag !== "a" && hasPoint(page.screen, centerOf(rect)))),
  );
  // Bars cover the first and the last of a long page's controls.
  const few = Math.floor(Math.min(page.probes / 8, 50));
  /** @param {Item[]} items */
  const ends = (items) => (items.length > 3 * few ? [...items.slice(0, 2 * few), ...items.slice(-few)] : items);
  const links = inReach.filter(({ box }) => box.tag === "a"),
    others = inReach.filter(({ box }) => box.tag !== "a");
  return [...ends(others), ...ends(links), ...(heading && hasPoint(heading.reach, centerOf(heading.rect)) ? [heading] : [])];
}

/**
 * Returns what takes the clicks on all of a control, or nearly all.
 * @param {Survey} page
 * @param {Item} item
 * @param {number} [place] see bringIntoView
 */
function coverOf(page, { box, rect, reach, text, lines }, place) {
  const { element } = box;
  let target = text ? lines[0] : rect;
  if (!text && box.display === "inline") {
    const { left, top } = native(element).getBoundingClientRect(),
      [line] = native(element).getClientRects();
    if (!line) return undefined;
    target = { left: rect.left + line.left - left, right: rect.left + line.right - left, top: rect.top + line.top - top, bottom: rect.top + line.bottom - top };
  }
  target = intersection(target, reach);
  const center = bringIntoView(page, box, centerOf(target), place);
  let cover;
  for (const [dx, dy] of [
    [0, 0],
    [-0.3, -0.2],
    [0.3, 0.2],
    [0.3, -0.2],
    [-0.3, 0.2],
  ]) {
    page.probes--;
    const hit = elementAt(center.x + dx * widthOf(target), center.y + dy * heightOf(target));
    if (!hit && !cover) return undefined;
    if (hit && selfAndAncestors(hit).some((at) => at === element || (at instanceof HTMLLabelElement && at.control === element))) return undefined;
    cover ??= hit ?? undefined;
  }
  return cover;
}

/**
 * Returns the outermost positioned element that holds the cover and not the control.
 * @param {Element} hit
 * @param {Element} control
 */
function coveringLayer(hit, control) {
  const shared = selfAndAncestors(control);
  const own = selfAndAncestors(hit).filter((at) => !shared.includes(at));
  /** @param {RegExp} position */
  const outermost = (position) => own.findLast((at) => position.test(getComputedStyle(at).position));
  return outermost(/fixed|sticky/) ?? outermost(/absolute/) ?? outermost(/relative/) ?? hit;
}

/**
 * Reports whether the control is on show, and meant to be used, but for the cover.
 * @param {Survey} page
 * @param {Item} item
 * @param {Element} cover
 */
function isExposed(page, { box, rect, text }, cover) {
  const { element, style } = box;
  if (style.pointerEvents === "none" || !isEnabled(element) || !isPlain(box) || opacityOf(box) < 0.3) return false;
  // Custom widgets draw over these, and pass the click on.
  if (
    native(element).matches("[type=checkbox], [type=radio], [type=range], [type=file], [type=color], [tabindex='-1']:not(h1, h2)") ||
    Math.min(widthOf(rect), heightOf(rect)) < 8
  )
    return false;
  if (boxChain(box).some((at) => SLIDING.test(wordsFor(at.element)) && native(at.element).contains(cover))) return false;
  if (text && !/fixed|sticky/.test(getComputedStyle(cover).position)) return false;
  const over = elementsOver(page, box, centerOf(rect));
  const isHiddenAnyway = !sunkenBox(box) && over.some((other) => !selfAndAncestors(other).includes(cover) && coverageOf(other) > 0.9);
  // A library that opens a dialog hides the rest from screen readers, and may forget that too.
  const isPageWide = shareIn(page.screen, native(cover).getBoundingClientRect()) > 0.8;
  return (
    !isHiddenAnyway &&
    !boxChain(box).some((at) => native(at.element).matches(isPageWide ? "[inert]" : "[inert], [aria-hidden=true]")) &&
    (!text || over.some((other) => coverageOf(other) > 0.9))
  );
}

/**
 * @param {Survey} page
 * @param {Item} item
 */
function scrollsClear(page, item) {
  return [0.5, 0.08, 0.92, 0.3, 0.7].some((place) => !coverOf(page, item, place));
}

/**
 * Reports whether what was hit is a control that acts for the one below it, as a card's link or a file input does.
 * @param {Element} hit
 * @param {Element} control
 */
function standsInFor(hit, control) {
  const rival = selfAndAncestors(hit).find((at) => native(at).matches("a[href], button, input, select, textarea, label"));
  if (!rival) return false;
  if (!(rival instanceof HTMLAnchorElement)) return rival instanceof HTMLLabelElement || coverageOf(rival) < 0.05 || FIELD_TAGS.has(native(control).localName);
  if (control instanceof HTMLAnchorElement) return control.href === rival.href || /^(#|javascript:)/.test(control.getAttribute("href") ?? "");
  return !native(control).matches("button, input, select, textarea") || (collapseSpace(rival.textContent) === "" && coverageOf(rival) < 0.05);
}
