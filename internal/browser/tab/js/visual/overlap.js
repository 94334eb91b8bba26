// Text that is printed over other text.

/** @typedef {{item: Item, rect: Rect}} Line */

/**
 * @param {Survey} page
 * @returns {Generator<Sighting>}
 */
function* overlappingTexts(page) {
  /** @type {Set<Item>} */
  const judged = new Set();
  let budget = 300;
  for (const [a, b] of crossingLines(page)) {
    if (judged.has(a.item) && judged.has(b.item)) continue;
    if (--budget < 0 || page.probes <= 0) return;
    judged.add(a.item).add(b.item);
    const shared = intersection(a.rect, b.rect);
    if (!arePrintedOver(page, a.item, b.item, shared)) continue;
    const [first, second] = [a.item, b.item];
    yield {
      kind: "overlap",
      elements: [first.box.element, second.box.element],
      describe: () => ({
        subject: itemName(first),
        fault:
          first === second
            ? `has lines ${first.box.style.lineHeight} apart in a ${first.box.style.fontSize} font`
            : `and ${itemName(second)} overlap by ${sizeOf(shared)}`,
        rule: overlapCause(page, first, second),
      }),
    };
  }
}

/**
 * Lists the pairs of lines that share enough room to mix their letters.
 * @param {Survey} page
 * @returns {Generator<[Line, Line]>}
 */
function* crossingLines(page) {
  // A pile of lines in one place is compared only with its first few.
  const MAX_IN_CELL = 40;
  /** @type {CellIndex<Line>} */
  const index = new CellIndex(400, 40);
  for (const item of page.texts) {
    for (const whole of item.box.isMoving ? [] : item.lines) {
      const rect = encloses(item.reach, whole, 0) ? whole : intersection(whole, item.reach);
      if (widthOf(rect) < 4 || heightOf(rect) < 2) continue;
      const line = { item, rect };
      for (const cell of index.cellsAt(rect)) {
        for (const other of cell) {
          const height = Math.min(rect.bottom, other.rect.bottom) - Math.max(rect.top, other.rect.top);
          if (height <= 1) continue;
          const width = Math.min(rect.right, other.rect.right) - Math.max(rect.left, other.rect.left),
            letter = Math.min(heightOf(whole), heightOf(other.rect));
          // Lines of one text on one baseline are the parts of a truncated or bidirectional line.
          const isEnough =
            other.item === item
              ? (height > letter * 0.1 && Math.abs(rect.top - other.rect.top) > 0.5) || item.box.style.lineHeight === "0px"
              : height > letter * 0.35;
          if (width >= Math.max(5, letter * 0.7) && isEnough && staysWith(page, item, other.item)) yield [other, line];
        }
        if (cell.length < MAX_IN_CELL) cell.push(line);
      }
    }
  }
}

/**
 * Reports whether scrolling leaves two texts together, or finds them so on arrival under a header.
 * @param {Survey} page
 * @param {Item} a
 * @param {Item} b
 */
function staysWith(page, a, b) {
  if (a.box.layer === b.box.layer) return true;
  const layer = a.box.layer ?? b.box.layer;
  if (!layer || (a.box.layer && b.box.layer) || layer.scrolls || layer.position !== "fixed") return false;
  return scrollY === 0 && layer.rect.top < 2 && a.rect.bottom < page.screen.bottom / 4;
}

/**
 * @param {Survey} page
 * @param {Item} a
 * @param {Item} b
 * @param {Rect} shared
 */
function arePrintedOver(page, a, b, shared) {
  const pair = [a, b],
    sizes = pair.map(({ lines }) => heightOf(lines[0]));
  const [shorter, longer] = pair.map(({ text }) => collapseSpace(text)).sort();
  // A copy makes a shadow or a suggestion, and a much larger or fainter text is a watermark.
  if ((a !== b && longer.startsWith(shorter) && Math.abs(a.rect.left - b.rect.left) < 6) || Math.max(...sizes) > 3.5 * Math.min(...sizes)) return false;
  if (
    !pair.every((item) => isWords(item) && isPlain(item.box) && standsOut(item.box) && !isNotation(item.box)) ||
    pair.some(({ box }) => isDecoration(box) && parseFloat(box.style.fontSize) > 40)
  )
    return false;
  if (pair.some((item) => mayBeSpaces(item, widthOf(shared)))) return false;
  // Text that makes the page scroll sideways is the overflow rule's.
  if (pair.some(({ rect, reach, box }) => !box.layer && reach.right === Infinity && rect.right + scrollX > page.screen.right + 1)) return false;
  const point = centerOf(shared);
  // A test of the point does not see a badge or a label that takes no clicks.
  const hasBacking = pair.some(
    ({ box }, i) => box.style.pointerEvents === "none" && boxChain(box).some((at) => !isWithin(pair[1 - i].box, at) && coverageOf(at.element) > 0.6),
  );
  const isFloatingLabel = (/** @type {Item} */ item) => item.box.style.pointerEvents === "none" && isFloating(item.box) && pair.some(({ isValue }) => isValue);
  return !hasBacking && !pair.some((item) => !isFloatingLabel(item) && isPaintedOver(page, item.box, point));
}

/**
 * Reports whether a text stands out enough to get in another's way.
 * @param {Box} box
 */
function standsOut(box) {
  const ink = inkOf(box),
    ground = groundOf(box);
  return opacityOf(box) * ink[3] > 0.35 && (!ground || contrastRatio(ink, ground) > 1.6 || parseFloat(box.style.fontSize) < 32);
}

/**
 * Formulas, annotations and editors stack their letters on purpose.
 * @param {Box} box
 */
function isNotation(box) {
  return boxChain(box).some(
    ({ element, tag }) => tag === "rt" || /katex|mathjax|mjx|codemirror|monaco|ace_|textlayer|leaflet|watermark|fa-(stack|layers)/.test(wordsFor(element)),
  );
}

/** @param {Box} box */
function pullingMargins(box) {
  return SIDES.map((side) => `margin-${side}`).filter((margin) => parseFloat(box.style.getPropertyValue(margin)) < 0);
}

/**
 * Looks for what took one of the texts out of its place, or left it too little room.
 * @param {Survey} page
 * @param {Item} a
 * @param {Item} b
 */
function overlapCause(page, a, b) {
  if (a === b) return boxChain(a.box).reduce((found, { element }) => found || causeIn(page, element, "line-height"), "");
  const apart = [
    [b, a],
    [a, b],
  ].flatMap(([item, other]) =>
    boxChain(item.box)
      .filter((at) => !isWithin(other.box, at))
      .map((box) => ({ box, item })),
  );
  for (const { box, item } of apart) {
    const tight = box.display === "inline" ? undefined : SIDES.find((side) => excess(item.rect, box.rect, side) > 2);
    const size = tight && (isSideways(tight) ? "width" : "height");
    const properties = isFloating(box)
      ? ["position", "top", "right", "left", "bottom"]
      : size
        ? [size, `max-${size}`, "white-space"]
        : [...pullingMargins(box), "transform", "translate", "grid-area", "top"];
    const cause = causeIn(page, box.element, ...properties);
    if (cause) return cause;
  }
  return "";
}
