// Controls under something that takes their clicks.

const POPUP = /dialog|modal|pop(up|over|per)|dropdown|menu(?!bar)|listbox|tooltip|drawer|offcanvas|picker|suggest|autocomplete|toast|snackbar|cookie|consent|lightbox|\b(open|opened|show|shown)\b/;
/** Each test of a point takes time in proportion to the page, so their number is limited. */
const MAX_CONTROLS = 150;

/**
 * @param {Survey} page
 * @returns {Generator<Sighting>}
 */
function* coveredControls(page) {
  /** @type {Map<Element, {layer: Box | undefined, isExcused: boolean}>} */
  const covers = new Map();
  /** @type {Map<Element, Box> | undefined} */
  let boxes;
  for (const item of controlsToTest(page)) {
    const hit = coverOf(page, item);
    if (!hit) continue;
    boxes ??= new Map(page.boxes.map((box) => [box.element, box]));
    const cover = coveringLayer(hit, item.box.element);
    let known = covers.get(cover);
    if (!known) covers.set(cover, (known = { layer: boxes.get(cover), isExcused: false }));
    known.isExcused ||= isMeantToCover(page, item, hit, cover, known.layer);
    if (known.isExcused || !isExposed(page, item, cover) || scrollsClear(page, item)) continue;
    const isPseudo = selfAndAncestors(item.box.element).includes(cover) || shareIn(native(item.box.element).getBoundingClientRect(), native(hit).getBoundingClientRect()) === 0;
    yield {
      kind: "covered", elements: [item.box.element],
      describe: () => ({
        subject: itemName(item),
        fault: isPseudo ? `lies under the ::before or ::after of ${sourceName(hit)}, which takes its clicks` : `lies under ${sourceName(cover)} (${sizeOf(native(cover).getBoundingClientRect())}${coverageOf(hit) < 0.05 ? ", invisible" : ""})${item.text ? "" : ", which takes its clicks"}`,
        rule: isPseudo ? "" : causeIn(page, cover, "position", "z-index", "opacity"),
      }),
    };
  }
}

/**
 * Picks the controls that something may cover, buttons and fields first, and the page's first heading.
 * @param {Survey} page
 */
function controlsToTest(page) {
  const hasLayers = page.boxes.some((box) => box.position !== "static");
  const heading = hasLayers ? page.texts.find(({ box }) => /^h[12]$/.test(blockOf(box).tag)) : undefined;
  const inReach = page.controls.filter(({ rect, reach, box }) => !box.isMoving && hasPoint(reach, centerOf(rect)) && (hasLayers || (box.tag !== "a" && hasPoint(page.screen, centerOf(rect)))));
  /** @param {Item[]} items */
  const ends = (items) => (items.length > MAX_CONTROLS ? [...items.slice(0, MAX_CONTROLS - 30), ...items.slice(-30)] : items);
  return [...ends(inReach.filter(({ box }) => box.tag !== "a")), ...ends(inReach.filter(({ box }) => box.tag === "a")), ...(heading && hasPoint(heading.reach, centerOf(heading.rect)) ? [heading] : [])];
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
    const { left, top } = native(element).getBoundingClientRect(), [line] = native(element).getClientRects();
    if (!line) return undefined;
    target = { left: rect.left + line.left - left, right: rect.left + line.right - left, top: rect.top + line.top - top, bottom: rect.top + line.bottom - top };
  }
  target = intersection(target, reach);
  const center = bringIntoView(page, box, centerOf(target), place);
  let cover;
  for (const [dx, dy] of [[0, 0], [-0.3, -0.2], [0.3, 0.2], [0.3, -0.2], [-0.3, 0.2]]) {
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
  if (native(element).matches("[type=checkbox], [type=radio], [type=range], [type=file], [type=color], [tabindex='-1']:not(h1, h2)") || Math.min(widthOf(rect), heightOf(rect)) < 8) return false;
  if (boxChain(box).some((at) => SLIDING.test(wordsFor(at.element)) && native(at.element).contains(cover))) return false;
  if (text && !/fixed|sticky/.test(getComputedStyle(cover).position)) return false;
  const over = elementsOver(page, box, centerOf(rect));
  const isHiddenAnyway = over.some((other) => !selfAndAncestors(other).includes(cover) && coverageOf(other) > 0.9);
  // A library that opens a dialog hides the rest from screen readers, and may forget that too.
  const isPageWide = shareIn(page.screen, native(cover).getBoundingClientRect()) > 0.8;
  return !isHiddenAnyway && !boxChain(box).some((at) => native(at.element).matches(isPageWide ? "[inert]" : "[inert], [aria-hidden=true]")) && (!text || over.some((other) => coverageOf(other) > 0.9));
}

/**
 * @param {Survey} page
 * @param {Item} item
 */
function scrollsClear(page, item) {
  return [0.5, 0.08, 0.92, 0.3, 0.7].some((place) => !coverOf(page, item, place));
}

/**
 * Lists the floating boxes on the screen that show something and are no bar of the page: dialogs, drawers, spinners.
 * @param {Survey} page
 */
function openPanels(page) {
  return page.floating.filter((box) => {
    const seen = intersection(intersection(box.rect, box.reach), page.screen), words = wordsFor(box.element);
    const isLarge = areaOf(seen) > areaOf(page.screen) * 0.4;
    const isPanel = (POPUP.test(words) && !/toast|snackbar|tooltip/.test(words) && areaOf(seen) > 5000) || (box.position === "fixed" && (isLarge || hasPoint(seen, centerOf(page.screen))));
    return (isPanel || native(box.element).matches(":modal")) && showsContent(page, box);
  });
}

/**
 * Reports whether a box has a text, a control, a picture or an animation on the screen.
 * @param {Survey} page
 * @param {Box} outer
 */
function showsContent(page, outer) {
  /** @param {{rect: Rect, reach: Rect}} thing */
  const isSeen = ({ rect, reach }) => areaOf(intersection(rect, reach)) > 16;
  const inside = page.boxes.slice(outer.index, outer.end);
  const isDrawn = inside.some((box) => box.isShown && isSeen(box) && (box.isMoving || LEAF_TAGS.has(box.tag) || box.tag === "button" || box.style.backgroundImage.includes("url(")));
  return isDrawn || /load|spinner|splash/.test(wordsFor(outer.element)) && coverageOf(outer.element) > 0.9 || page.texts.some((item) => isWithin(item.box, outer) && isSeen(item));
}

/**
 * @param {Survey} page
 * @param {Item} item
 * @param {Element} hit
 * @param {Element} cover
 * @param {Box | undefined} layer the cover's box, unless it is wholly transparent
 */
function isMeantToCover(page, item, hit, cover, layer) {
  const control = item.box.element, chain = selfAndAncestors(hit);
  if (layer?.isMoving || chain.some((at) => DEV_ELEMENTS.has(native(at).localName))) return true;
  const rival = chain.find((at) => native(at).matches("a[href], button, input, select, textarea, label"));
  if (rival && standsInFor(rival, control)) return true;
  // The control is clipped in some way that the survey does not know, and the click goes to what is around it.
  if (selfAndAncestors(control).includes(hit)) return !pseudoLayers(hit).some((layer) => layer.pointerEvents !== "none") || coverageOf(hit) > 0.9 && pseudoLayers(hit).some((layer) => parseColor(layer.backgroundColor)[3] > 0.9);
  const rect = native(cover).getBoundingClientRect();
  const hasContent = layer !== undefined && showsContent(page, layer);
  if (shareIn(page.screen, rect) > 0.5 && getComputedStyle(cover).position === "fixed") return hasContent || isBehindPanel(page, item.box, cover);
  if (!layer || (coverageOf(hit) < 0.05 && !chain.slice(0, chain.indexOf(cover) + 1).some((at) => coverageOf(at) >= 0.05))) return isBehindPanel(page, item.box, cover) && shareIn(page.screen, rect) > 0.5;
  if (!hasContent && isBehindPanel(page, item.box, cover)) return true;
  return isPopup(layer, chain) || isStacked(item.box, layer, hasContent);
}

/**
 * Reports whether one control lies over another to act for it, as a card's link or a file input does.
 * @param {Element} rival
 * @param {Element} control
 */
function standsInFor(rival, control) {
  if (!(rival instanceof HTMLAnchorElement)) return rival instanceof HTMLLabelElement || coverageOf(rival) < 0.05 || FIELD_TAGS.has(native(control).localName);
  if (control instanceof HTMLAnchorElement) return control.href === rival.href || /^(#|javascript:)/.test(control.getAttribute("href") ?? "");
  return !native(control).matches("button, input, select, textarea") || (collapseSpace(rival.textContent) === "" && coverageOf(rival) < 0.05);
}

/**
 * Reports whether a backdrop has a dialog, a drawer or a menu above it.
 * @param {Survey} page
 * @param {Box} control
 * @param {Element} backdrop
 */
function isBehindPanel(page, control, backdrop) {
  restoreScrolling(page);
  const rect = native(backdrop).getBoundingClientRect();
  return page.floating.some((box) => {
    const seen = intersection(intersection(box.rect, box.reach), intersection(page.screen, rect));
    const isBar = heightOf(box.rect) < 130 && widthOf(box.rect) > widthOf(page.screen) * 0.6 && (box.rect.top < 2 || box.rect.bottom > page.screen.bottom - 2);
    if (box.element === backdrop || isWithin(control, box) || (isBar && !POPUP.test(wordsFor(box.element))) || areaOf(seen) < (box.isMoving ? 100 : 5000)) return false;
    const { x, y } = centerOf(seen), hit = elementAt(x, y);
    return hit !== null && selfAndAncestors(hit).includes(box.element) && showsContent(page, box);
  });
}

/**
 * Reports whether a cover is something that the user opened, or can close.
 * @param {Box} layer
 * @param {Element[]} chain what was hit, and its ancestors
 */
function isPopup(layer, chain) {
  const own = chain.slice(0, chain.indexOf(layer.element) + 1), root = native(layer.element);
  const isBar = layer.position !== "absolute" && root.matches("header, footer, nav, aside") && !/drawer|offcanvas|cookie|consent|\b(open|show)\b/.test(wordsFor(layer.element));
  const floating = own.filter((at) => /absolute|fixed/.test(getComputedStyle(at).position) && !(isBar && at === layer.element));
  if (floating.some((at) => POPUP.test(wordsFor(at)) || native(at).matches(":popover-open, :modal, [data-state=open], details[open] *") || native(at).querySelector(":scope > :is([role=menu], [role=listbox], [role=dialog])"))) return true;
  const closes = [...root.querySelectorAll("button, a")].slice(0, 30).some((button) => /^\s*(accept|agree|allow|got it|ok\b|close|dismiss|[×✕✖x]\s*$)/i.test(button.getAttribute("aria-label") ?? button.textContent));
  const opened = [...native(document).querySelectorAll("[aria-expanded=true]")].some((toggle) => {
    const id = native(toggle).getAttribute("aria-controls");
    return id ? own.some((at) => native(at).getAttribute("id") === id) : layer.parent && layer.parent.tag !== "body" && native(layer.parent.element).contains(toggle) && layer.position === "absolute";
  });
  return closes || opened || own.some((at) => native(at).matches(":hover, :focus-within") && !isBar) || (layer.position === "absolute" && native(layer.parent?.element ?? layer.element).matches(":not(body, main):is(:hover, :focus-within)"));
}

/**
 * Reports whether the cover replaces the part that holds the control, as the top card of a pile or a paywall does.
 * @param {Box} control
 * @param {Box} layer
 * @param {boolean} hasContent
 */
function isStacked(control, layer, hasContent) {
  if (!hasContent || layer.position === "fixed" || layer.position === "sticky") return false;
  return boxChain(control).some((at) => (at !== control || layer.tag === control.tag) && shareIn(at.rect, layer.rect) > 0.7 && shareIn(layer.rect, at.rect) > 0.7 && !PICTURE_TAGS.has(layer.tag)) ||
    boxChain(control).some((at) => isFloating(at) && at.parent === layer.parent && shareIn(at.rect, layer.rect) > 0.7);
}
