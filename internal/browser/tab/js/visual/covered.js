// Controls under something that takes their clicks.

const POPUP =
  /dialog|modal|pop(up|over|per)|dropdown|menu(?!bar)|listbox|tooltip|drawer|offcanvas|picker|suggest|autocomplete|toast|snackbar|notif|alert|cookie|consent|lightbox|\b(open|opened|show|shown)\b/;
const BUSY = /loading|loader|busy|disabled|locked|skeleton|spinner|splash/;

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
 * Lists the floating boxes on the screen that show something and are no bar of the page: dialogs, drawers, spinners.
 * @param {Survey} page
 */
function openPanels(page) {
  return (page.panels ??= page.floating.filter((box) => {
    const seen = intersection(intersection(box.rect, box.reach), page.screen),
      words = wordsFor(box.element);
    const isLarge = areaOf(seen) > areaOf(page.screen) * 0.4;
    const isPanel =
      (POPUP.test(words) && !/toast|snackbar|notif|alert(?!dialog)|tooltip/.test(words) && areaOf(seen) > 5000) ||
      (box.position === "fixed" && (isLarge || hasPoint(seen, centerOf(page.screen))));
    return (isPanel || native(box.element).matches(":modal")) && showsContent(page, box);
  }));
}

/**
 * Reports whether a box has a text, a control, a picture or an animation on the screen.
 * @param {Survey} page
 * @param {Box} outer
 */
function showsContent(page, outer) {
  /** @param {{rect: Rect, reach: Rect}} thing */
  const isSeen = ({ rect, reach }) => areaOf(intersection(rect, reach)) > 16;
  // A canvas that lies over the page by itself is an effect, such as confetti.
  const inside = page.boxes.slice(outer.index + (outer.tag === "canvas" ? 1 : 0), outer.end);
  /** @param {Box} box */
  const isPicture = (box) =>
    LEAF_TAGS.has(box.tag) || box.style.backgroundImage.includes("url(") || /^"./.test(getComputedStyle(box.element, "::before").content.slice(0, -1));
  const isDrawn = inside.some((box) => box.isShown && isSeen(box) && (box.isMoving || box.tag === "button" || isPicture(box)));
  return (
    isDrawn || (BUSY.test(wordsFor(outer.element)) && coverageOf(outer.element) > 0.2) || page.texts.some((item) => isWithin(item.box, outer) && isSeen(item))
  );
}

/**
 * @param {Survey} page
 * @param {Box} control
 * @param {Element} hit
 * @param {Element} cover
 * @param {Box | undefined} layer the cover's box, unless it is wholly transparent
 */
function isMeantToCover(page, control, hit, cover, layer) {
  const chain = selfAndAncestors(hit);
  if (layer?.isMoving || chain.some((at) => DEV_ELEMENTS.has(native(at).localName))) return true;
  if (selfAndAncestors(control.element).includes(hit)) {
    if (sunkenBox(control)) return false;
    // Without a pseudo-element to take the click, the control is clipped in a way that the survey does not know.
    const veils = pseudoLayers(hit).filter((style) => style.pointerEvents !== "none");
    return (
      veils.length === 0 ||
      veils.some((style) => parseColor(style.backgroundColor)[3] > 0.9) ||
      BUSY.test(wordsFor(hit)) ||
      native(hit).matches("[aria-busy=true]")
    );
  }
  const isLarge = shareIn(page.screen, native(cover).getBoundingClientRect()) > 0.5;
  const hasContent = layer !== undefined && showsContent(page, layer);
  if (isLarge && getComputedStyle(cover).position === "fixed")
    return (hasContent && !(isInvisible(hit, cover) && holdsOnlyAWidget(page, layer))) || isBehindPanel(page, control, cover);
  if (!layer || isInvisible(hit, cover)) return isLarge && isBehindPanel(page, control, cover);
  return (!hasContent && isBehindPanel(page, control, cover)) || isPopup(layer, chain) || (hasContent && isStacked(control, layer));
}

/**
 * Reports whether a layer has nothing but a toast or a single button, away from the middle of the screen.
 * @param {Survey} page
 * @param {Box} layer
 */
function holdsOnlyAWidget(page, layer) {
  const inside = page.boxes.slice(layer.index, layer.end),
    words = inside
      .slice(0, 20)
      .map(({ element }) => wordsFor(element))
      .join(" ");
  if (/toast|snackbar|notification/.test(words)) return true;
  const isCentral = inside.some(({ rect }) => hasPoint(rect, centerOf(page.screen)) && shareIn(page.screen, rect) < 0.8);
  return (
    !isCentral && !POPUP.test(words) && !inside.some(({ tag }) => tag === "iframe") && page.controls.filter(({ box }) => isWithin(box, layer)).length === 1
  );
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
    const isBar =
      heightOf(box.rect) < 130 && widthOf(box.rect) > widthOf(page.screen) * 0.6 && (box.rect.top < 2 || /nav|footer|bar/.test(wordsFor(box.element)));
    if (
      selfAndAncestors(box.element).includes(backdrop) ||
      isWithin(control, box) ||
      (isBar && !POPUP.test(wordsFor(box.element))) ||
      areaOf(seen) < (box.isMoving ? 100 : 5000)
    )
      return false;
    if (--page.probes < 0) return true;
    const { x, y } = centerOf(seen),
      hit = elementAt(x, y);
    return hit !== null && selfAndAncestors(hit).includes(box.element) && showsContent(page, box);
  });
}

/**
 * Reports whether a cover is something that the user opened, or can close.
 * @param {Box} layer
 * @param {Element[]} chain what was hit, and its ancestors
 */
function isPopup(layer, chain) {
  const root = native(layer.element),
    outer = native(layer.parent?.element ?? layer.element);
  const isBar =
    layer.position !== "absolute" &&
    root.matches("header, footer, nav, aside") &&
    !/drawer|offcanvas|cookie|consent|\b(open|show)\b/.test(wordsFor(layer.element));
  const own = chain.slice(0, chain.indexOf(layer.element) + (isBar ? 0 : 1));
  const POPUP_STATE =
    ":popover-open, :modal, :hover, :focus-within, [data-state=open], details[open] *, :has(> [role=menu], > [role=listbox], > [role=dialog])";
  if (own.some((at) => /absolute|fixed/.test(getComputedStyle(at).position) && (POPUP.test(wordsFor(at)) || native(at).matches(POPUP_STATE)))) return true;
  const controls = [...root.querySelectorAll("button, a")].slice(0, 30);
  if (controls.some(isCloseButton) || isOpened(layer.element)) return true;
  if (layer.position !== "absolute") return false;
  // A list that hangs from a button or a field is its menu.
  const hangs =
    root.previousElementSibling?.matches("button, input, a, [role=button], :has(> button, > input)") && root.querySelectorAll("a, button, li").length > 1;
  return Boolean(hangs) || outer.matches(":not(body, main):is(:hover, :focus-within, :has(> [aria-expanded=true]))");
}

/** @param {Element} control */
function isCloseButton(control) {
  return (
    /^\s*(accept|agree|allow|got it|ok\b|close|dismiss|[×✕✖x]\s*$)/i.test(control.getAttribute("aria-label") ?? control.textContent) ||
    /close|dismiss/.test(wordsFor(control))
  );
}

/**
 * Reports whether a control on the page says that it has opened an element.
 * @param {Element} element
 */
function isOpened(element) {
  const id = native(element).getAttribute("id"),
    root = /** @type {Document} */ (native(element).getRootNode());
  return Boolean(
    id &&
    native(root)
      .querySelector(`:is([aria-expanded=true], [aria-selected=true])[aria-controls~="${CSS.escape(id)}"]`)
      ?.checkVisibility(),
  );
}

/**
 * Reports whether the cover replaces the part that holds the control, as the top card of a pile or a paywall does.
 * @param {Box} control
 * @param {Box} layer
 */
function isStacked(control, layer) {
  if (layer.position === "fixed" || layer.position === "sticky") return false;
  return boxChain(control).some((at) => {
    const isAlike = shareIn(layer.rect, at.rect) > 0.7 && (at !== control || layer.tag === control.tag) && !PICTURE_TAGS.has(layer.tag);
    return shareIn(at.rect, layer.rect) > 0.7 && (isAlike || (isFloating(at) && at.parent === layer.parent));
  });
}
