// Content past an edge that nothing scrolls: clipped, offscreen, no-scroll and tall-modal.

/** @typedef {{item: Item, side: Side, by: Box, length: number, isWhole: boolean}} Cut */

const DIALOG = /dialog|modal|popup|lightbox/;
/** How many boxes that cut something are judged. */
const MAX_CUTTERS = 200;

/**
 * @param {Survey} page
 * @returns {Generator<Sighting>}
 */
function* cutOffContent(page) {
  /** @type {Map<Box, Cut[]>} */
  const cuts = new Map();
  for (const item of [...page.controls, ...page.texts]) {
    const cut = encloses(item.reach, item.rect) || item.isValue ? undefined : cutOf(item);
    if (cut && !cuts.get(cut.by)?.push(cut)) cuts.set(cut.by, [cut]);
  }
  for (const [by, all] of [...cuts].slice(0, MAX_CUTTERS)) {
    for (const side of SIDES) {
      if (page.probes <= 0) return;
      const onSide = all.filter((cut) => cut.side === side);
      if (onSide.length === 0 || offersTheRest(page, by, side)) continue;
      const kind = kindOfCut(page, by, side, onSide[0].item.box);
      const sample = onSide.length > 40 ? [...onSide.slice(0, 20), ...onSide.slice(-20)] : onSide;
      const faults = sample.filter((cut) => isAccident(page, cut, kind));
      // A page that fills the screen, such as a game, may leave a line of small print below it.
      if (kind === "no-scroll" && onSide.length < 3 && onSide.every(({ item }) => item.text && item.lines.length < 3)) continue;
      const isOfBox = kind === "tall-modal" || kind === "no-scroll";
      // The last button says most about what a dialog or a page has lost.
      for (const cut of isOfBox && faults.length > 0 ? [faults.findLast(({ item }) => item.box.tag === "button") ?? faults[0]] : faults) {
        yield { kind, elements: [kind === "tall-modal" ? by.element : cut.item.box.element], describe: () => describeCut(page, cut, kind) };
      }
    }
  }
}

/**
 * @param {Item} item
 * @returns {Cut | undefined}
 */
function cutOf(item) {
  const { box, reach } = item;
  if (box.isMoving || (!item.text && box.display === "inline")) return undefined;
  const block = item.text ? blockOf(box) : undefined;
  const rect =
    block && endsInEllipsis(block)
      ? { ...item.rect, left: Math.max(item.rect.left, block.rect.left), right: Math.min(item.rect.right, block.rect.right) }
      : item.rect;
  const letter = heightOf(item.lines[0]);
  for (const side of SIDES) {
    const length = excess(rect, reach, side),
      size = extent(rect, side);
    const least = item.text ? Math.max(4, letter * (isSideways(side) ? 0.8 : 0.35)) : Math.max(10, Math.min(size * (isSideways(side) ? 0.25 : 0.5), 60));
    if (length < least || (isSideways(side) && mayBeSpaces(item, length))) continue;
    return { item, side, by: reach.by[side], length, isWhole: length >= size - 1 };
  }
}

/**
 * text-overflow does nothing on a flex or grid container.
 * @param {Box} box
 */
function endsInEllipsis({ overflow, style, display }) {
  return overflow !== "visible" && style.textOverflow !== "clip" && !/flex|grid/.test(display);
}

/**
 * Preserved spaces at the end of a line may pass any edge unseen.
 * @param {Item} item
 * @param {number} length of what passes it
 */
function mayBeSpaces({ box, text, lines }, length) {
  return text !== "" && box.style.whiteSpace === "pre-wrap" && (length < heightOf(lines[0]) || /[ \t]{2}/.test(text));
}

/**
 * -webkit-line-clamp does nothing on a plain block.
 * @param {Box} box
 */
function isClamped({ style, display }) {
  return style.webkitLineClamp !== "none" && display !== "block";
}

/**
 * @param {Survey} page
 * @param {Box} by
 * @param {Side} side
 * @param {Box} content
 */
function kindOfCut(page, by, side, content) {
  const isViewport = isViewportEdge(by, side);
  if (isSideways(side)) return isViewport || Math.abs(by.rect[side] - page.screen[side]) < 2 ? "offscreen" : "clipped";
  const fixed = fixedLayerOf(content);
  const isDialog =
    boxChain(content).some((at) => isFloating(at) && DIALOG.test(wordsFor(at.element))) ||
    (fixed && page.floating.some((box) => box.index <= fixed.end && isBackdrop(page, box)));
  if (isDialog && (isViewport || heightOf(by.rect) > heightOf(page.screen) * 0.6)) return "tall-modal";
  if (isViewport && by.parent) return heightOf(by.rect) >= heightOf(page.screen) * 0.8 ? "no-scroll" : "offscreen";
  return isViewport || (heightOf(by.rect) >= heightOf(page.screen) * 0.8 && Math.abs(by.rect.bottom - page.screen.bottom) < 100) ? "no-scroll" : "clipped";
}

/**
 * The root and a fixed box stand for the viewport, unless the fixed box itself clips sooner.
 * @param {Box} by
 * @param {Side} side
 */
function isViewportEdge(by, side) {
  return !by.parent || (by.reach.by[side] === by && (by.overflow === "visible" || excess(by.rect, by.reach, side) >= 0));
}

/**
 * Reports whether a box dims the page.
 * @param {Survey} page
 * @param {Box} box
 */
function isBackdrop(page, box) {
  if (!fillsScreen(page, box)) return false;
  const dims = (fillOf(box)[3] > 0 && fillOf(box)[3] * opacityOf(box) < 1) || box.style.backdropFilter !== "none";
  return dims && !(Number(box.style.zIndex) < 0) && box.style.pointerEvents !== "none";
}

/**
 * Returns the dialog that holds a box, without the veil around it.
 * @param {Survey} page
 * @param {Box} content
 * @param {Box} by
 */
function dialogPanel(page, content, by) {
  const chain = boxChain(content);
  const named = chain.find((at) => /dialog/.test(wordsFor(at.element)));
  return named ?? chain.findLast((at) => isWithin(at, by) && at.parent && (!encloses(at.rect, page.screen) || fillOf(at)[3] === 1)) ?? by;
}

/**
 * @param {Survey} page
 * @param {Cut} cut
 * @param {string} kind
 */
function describeCut(page, { item, side, by, length }, kind) {
  const subject = itemName(item),
    isViewport = isViewportEdge(by, side);
  const edge = by.parent ? by.element : page.overflowSource;
  const axis = isSideways(side) ? "overflow-x" : "overflow-y",
    size = isSideways(side) ? "width" : "height";
  if (kind === "tall-modal") {
    const panel = dialogPanel(page, item.box, by);
    const where = isViewport ? `${side === "top" ? "above" : "below"} the ${px(page.screen.bottom)} viewport` : `past the ${side} of ${nameOf(by.element)}`;
    return {
      subject: sourceName(panel.element),
      fault: `is ${px(heightOf(panel.rect))} tall, and no scrolling reaches ${subject.replace(`${nameOf(panel.element)} `, "")}, ${px(length)} ${where}`,
      rule: causeIn(page, edge, ...(side === "top" ? ["align-items", "top"] : []), axis, "position", "top"),
    };
  }
  if (kind === "no-scroll") {
    return {
      subject: sourceName(edge),
      fault: `does not scroll, so ${subject} is out of reach, ${px(length)} below the ${isViewport ? "viewport" : "edge"}`,
      rule: causeIn(page, edge, axis, "position", size),
    };
  }
  if (kind === "clipped") {
    const cutter = by === item.box ? "its box" : nameOf(by.element);
    return {
      subject,
      fault: `is cut off by ${px(length)} at the ${side} of ${cutter} (${sizeOf(by.rect)})`,
      rule: causeIn(page, edge, ...sizeLimits(by, side), axis, "white-space"),
    };
  }
  const widest = boxChain(item.box).findLast((at) => at.parent && excess(at.rect, item.reach, side) > 2) ?? item.box;
  const rule =
    causeIn(page, widest.element, `min-${size}`, size, "flex-basis", ...(isFloating(widest) ? SIDES : []), "white-space", ...pullingMargins(widest)) ||
    causeIn(page, edge, axis);
  return { subject, fault: `is ${px(length)} past the ${side} edge of the ${px(extent(page.screen, side))} viewport, where no scrolling reaches`, rule };
}
