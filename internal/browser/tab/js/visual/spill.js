// Text that runs out of a box whose edge can be seen.

/** @type {Rect} */
const EVERYWHERE = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };

/**
 * @param {Survey} page
 * @returns {Generator<Sighting>}
 */
function* spilledTexts(page) {
  /** @type {Set<Box>} */
  const reported = new Set();
  let budget = 2000;
  for (const item of page.texts) {
    if (item.isValue || encloses(roomIn(item.box), item.rect) || --budget < 0) continue;
    const spill = spillOf(page, item);
    if (!spill || reported.has(spill.box)) continue;
    const { box, side, length } = spill;
    reported.add(box);
    const size = isSideways(side) ? "width" : "height";
    yield {
      kind: "spill", elements: [item.box.element],
      describe: () => ({
        subject: itemName(item),
        fault: `runs ${px(length)} out of the ${side} of ${box === item.box ? "its box" : nameOf(box.element)} (${sizeOf(box.rect)})`,
        rule: causeIn(page, box.element, size, `max-${size}`, "white-space") || causeIn(page, item.box.element, "white-space", size, "float"),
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
  const outer = isFloating(box) ? EVERYWHERE : box.room ? box.room : roomIn(box.parent);
  return (box.room ??= box.display === "inline" ? outer : intersection(outer, box.rect));
}

/**
 * @param {Survey} page
 * @param {Item} item
 */
function spillOf(page, item) {
  const rect = intersection(item.rect, item.reach), letter = heightOf(item.lines[0]);
  if (areaOf(rect) === 0) return undefined;
  for (const box of boxChain(item.box)) {
    if (box.tag === "body" || box.overflow !== "visible") break;
    for (const side of box.display === "inline" || box.display === "contents" ? [] : SIDES) {
      const length = excess(rect, box.rect, side);
      if (length < Math.max(4, letter * (isSideways(side) ? 0.4 : 0.6)) || !hasVisibleEdge(page, box, side)) continue;
      // What makes a box scroll sideways is that box's content. What makes the page do so is the overflow rule's.
      const port = item.box.layer?.scrolls ? item.box.layer.rect : page.screen;
      if (isSideways(side) && (mayBeSpaces(item, length) || excess(rect, port, side) > 1)) continue;
      // A caption may hang from a dot or a numbered step.
      if (shareIn(rect, box.rect) === 0 && Math.max(widthOf(box.rect), heightOf(box.rect)) <= 64) continue;
      const isSeen = isWords(item) && isPlain(item.box) && opacityOf(item.box) * inkOf(item.box)[3] > 0.3 && !isDecoration(item.box) && Math.abs(parseFloat(item.box.style.textIndent)) < 50;
      const point = { ...centerOf(rect), [isSideways(side) ? "x" : "y"]: rect[side] + (side === "left" || side === "top" ? 2 : -2) };
      return isSeen && !isPaintedOver(page, item.box, point) ? { box, side, length } : undefined;
    }
    if (isMovedOnPurpose(box)) break;
  }
}

/** @param {Box} box */
function isMovedOnPurpose(box) {
  const { style } = box;
  const isShifted = box.position !== "static" && (isFloating(box) || parseFloat(style.top) || parseFloat(style.left));
  return isShifted || box.tag === "legend" || box.tag === "caption" || isTransformed(box) || SIDES.some((side) => parseFloat(style.getPropertyValue(`margin-${side}`)) < -16 || (!isSideways(side) && parseFloat(style.getPropertyValue(`margin-${side}`)) < -4));
}

/**
 * @param {Survey} page
 * @param {Box} box
 * @param {Side} side
 */
function hasVisibleEdge(page, box, side) {
  const { style, rect, parent } = box;
  // A wrapper as tall as the screen, a bar of a chart and a dot are no boxes for text.
  if (!box.isShown || (side === "bottom" && heightOf(rect) >= heightOf(page.screen) * 0.9) || widthOf(rect) < 16 || /progress|\bbar\b|meter/.test(wordsFor(box.element)) && heightOf(rect) < 32) return false;
  /** @param {Side} edge */
  const hasBorder = (edge) => parseFloat(style.getPropertyValue(`border-${edge}-width`)) > 0 && parseColor(style.getPropertyValue(`border-${edge}-color`))[3] > 0.05;
  if (heightOf(rect) < 12 && !SIDES.every(hasBorder)) return false;
  if (hasBorder(side) || (fillOf(box)[3] > 0 && style.boxShadow !== "none") || /gradient/.test(style.backgroundImage) && style.backgroundClip !== "text" && style.backgroundSize === "auto") return true;
  // A strip of colour that hugs its label is a bar of a chart.
  if (isSideways(side) && heightOf(rect) < 32 && style.paddingLeft === "0px" && style.borderRadius === "0px") return false;
  const inside = groundOf(box), outside = parent && groundOf(parent);
  return fillOf(box)[3] > 0 && (!inside || !outside || colorDistance(inside, outside) >= 12);
}
