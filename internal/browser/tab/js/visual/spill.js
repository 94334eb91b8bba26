// Text that runs out of a box whose edge can be seen.

/** @typedef {{box: Box, side: Side, length: number}} Spill */

/** @type {Rect} */
const EVERYWHERE = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };

/**
 * @param {Survey} page
 * @returns {Generator<Sighting>}
 */
function* spilledTexts(page) {
  /** @type {Set<Box>} */
  const reported = new Set();
  /** @type {Record<string, boolean>} */
  const edges = {};
  /** @type {(box: Box, side: Side) => boolean} */
  const hasEdge = (box, side) => (edges[side + box.index] ??= hasVisibleEdge(page, box, side));
  let budget = 300;
  for (const item of page.texts) {
    const spill = item.isValue || encloses(roomIn(item.box), item.rect) ? undefined : spillOf(item, hasEdge);
    if (!spill || reported.has(spill.box) || --budget < 0 || !isSpillSeen(page, item, spill)) continue;
    const { box, side, length } = spill;
    reported.add(box);
    const size = isSideways(side) ? "width" : "height";
    yield {
      kind: "spill",
      elements: [item.box.element],
      describe: () => ({
        subject: itemName(item),
        fault: `runs ${px(length)} out of the ${side} of ${box === item.box ? "its box" : nameOf(box.element)} (${sizeOf(box.rect)})`,
        rule: causeIn(page, box.element, ...sizeLimits(box, side), "white-space") || causeIn(page, item.box.element, "white-space", size, "float"),
      }),
    };
  }
}

/**
 * Returns the area that a box shares with all the ancestors in whose flow it lies.
 * @param {Box} box
 * @returns {Rect}
 */
function roomIn(box) {
  if (!box.parent || box.tag === "body" || box.overflow !== "visible") return EVERYWHERE;
  if (box.room) return box.room;
  const outer = isFloating(box) ? EVERYWHERE : roomIn(box.parent);
  return (box.room = box.display === "inline" ? outer : intersection(outer, box.rect));
}

/**
 * Finds the innermost visible edge that a text passes.
 * @param {Item} item
 * @param {(box: Box, side: Side) => boolean} hasEdge
 * @returns {Spill | undefined}
 */
function spillOf(item, hasEdge) {
  const rect = intersection(item.rect, item.reach),
    letter = heightOf(item.lines[0]);
  for (const box of areaOf(rect) > 0 ? boxChain(item.box) : []) {
    if (box.tag === "body" || box.overflow !== "visible") break;
    for (const side of box.display === "inline" || box.display === "contents" ? [] : SIDES) {
      const length = excess(rect, box.rect, side);
      if (length >= Math.max(4, letter * (isSideways(side) ? 0.4 : 0.6)) && hasEdge(box, side)) return { box, side, length };
    }
    if (isFloating(box)) break;
  }
}

/**
 * @param {Survey} page
 * @param {Item} item
 * @param {Spill} spill
 */
function isSpillSeen(page, item, { box, side, length }) {
  const rect = intersection(item.rect, item.reach),
    between = boxChain(item.box, box);
  // What makes a box scroll sideways is that box's content. What makes the page do so is the overflow rule's.
  const port = item.box.layer?.scrolls ? item.box.layer.rect : page.screen;
  if (isSideways(side) && (mayBeSpaces(item, length) || [item, ...between].some((inner) => excess(intersection(inner.rect, item.reach), port, side) > 1)))
    return false;
  // A caption may hang from a dot or a numbered step.
  const isCaption = shareIn(rect, box.rect) === 0 && Math.max(widthOf(box.rect), heightOf(box.rect)) <= 64;
  if (isCaption || between.some(isMovedOnPurpose) || Math.abs(parseFloat(item.box.style.textIndent)) > 50) return false;
  if (!isWords(item) || !isPlain(item.box) || opacityOf(item.box) * inkOf(item.box)[3] < 0.3 || isDecoration(item.box)) return false;
  return !isPaintedOver(page, item.box, { ...centerOf(rect), [isSideways(side) ? "x" : "y"]: rect[side] + (side === "left" || side === "top" ? 2 : -2) });
}

/** @param {Box} box */
function isMovedOnPurpose(box) {
  const { style } = box;
  const isShifted = box.position !== "static" && (parseFloat(style.top) || parseFloat(style.left));
  // The rows of a grid system have small negative margins at their sides.
  const isPulled = SIDES.some((side) => parseFloat(style.getPropertyValue(`margin-${side}`)) < (isSideways(side) ? -16 : -4));
  return isShifted || isPulled || box.tag === "legend" || box.tag === "caption" || isTransformed(box);
}

/**
 * @param {Survey} page
 * @param {Box} box
 * @param {Side} side
 */
function hasVisibleEdge(page, box, side) {
  const { style, rect, parent } = box;
  // A wrapper as tall as the screen, a bar of a chart and a dot are no boxes for text.
  if (
    !box.isShown ||
    (side === "bottom" && heightOf(rect) >= heightOf(page.screen) * 0.9) ||
    widthOf(rect) < 16 ||
    (/progress|\bbar\b|meter/.test(wordsFor(box.element)) && heightOf(rect) < 32)
  )
    return false;
  /** @param {Side} edge */
  const hasBorder = (edge) =>
    parseFloat(style.getPropertyValue(`border-${edge}-width`)) > 0 && parseColor(style.getPropertyValue(`border-${edge}-color`))[3] > 0.05;
  if (heightOf(rect) < 12 && !SIDES.every(hasBorder)) return false;
  if (
    hasBorder(side) ||
    (fillOf(box)[3] > 0 && style.boxShadow !== "none") ||
    (/gradient/.test(style.backgroundImage) && style.backgroundClip !== "text" && style.backgroundSize === "auto")
  )
    return true;
  // A strip of colour that hugs its label is a bar of a chart.
  if (isSideways(side) && heightOf(rect) < 32 && style.paddingLeft === "0px" && style.borderRadius === "0px") return false;
  const inside = groundOf(box),
    outside = parent && groundOf(parent);
  return fillOf(box)[3] > 0 && (!inside || !outside || colorDistance(inside, outside) >= 12);
}
