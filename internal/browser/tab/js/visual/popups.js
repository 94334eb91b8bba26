// Telling what covers the page on purpose, such as a dialog or a menu, from what was left over it.

const POPUP =
  /dialog|modal|pop(up|over|per)|dropdown|menu(?!bar)|listbox|tooltip|drawer|offcanvas|picker|suggest|autocomplete|toast|snackbar|notif|alert|cookie|consent|lightbox|\b(open|opened|show|shown)\b/;
const BUSY = /loading|loader|busy|disabled|locked|skeleton|spinner|splash/;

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
