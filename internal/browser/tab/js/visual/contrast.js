// Text that cannot be told from its background. Low but legible contrast is no fault.

/**
 * @param {Survey} page
 * @returns {Generator<Sighting>}
 */
function* unreadableTexts(page) {
  /** @type {CellIndex<Box> | undefined} */
  let index;
  let budget = 300;
  /** @type {Box | undefined} */
  let last;
  for (const item of page.texts) {
    const { box } = item;
    if (box === last || box.isMoving) continue;
    const ink = inkOf((last = box)),
      ground = groundOf(box);
    // Text of no colour is hidden on purpose, or shows its background through its letters, if it has one.
    if (
      (ink[3] < 0.04 && !(box.style.backgroundClip === "text" && ground && fillOf(box)[3] === 0)) ||
      (ground && opacityOf(box) === 1 && !isIllegible(blend(ink, ground), ground))
    )
      continue;
    const seen = intersection(item.lines[0], item.reach),
      point = centerOf(seen);
    const colors = areaOf(seen) > 16 && colorsAt(box, point);
    if (!colors || !colors.pairs.every(([text, behind]) => isIllegible(text, behind)) || !isMeantToBeRead(item)) continue;
    if (--budget < 0 || page.probes <= 0) return;
    index ??= indexBoxes(page);
    const [[text, behind]] = colors.pairs;
    if (showsOnHover(page, box, colorDistance(text, behind) === 0)) continue;
    const helps = (/** @type {Color} */ fill) => fill[3] > 0 && !isIllegible(text, blend(fill, behind));
    if (otherBackgrounds(page, index, item, colors.base, point).some((fill) => !fill || helps(fill)) || isPaintedOver(page, box, point)) continue;
    yield {
      kind: "contrast",
      elements: [box.element],
      describe: () => ({
        subject: itemName(item),
        fault: `is ${hexOf(text)} on ${hexOf(behind)}, contrast ${contrastRatio(text, behind).toFixed(2)}`,
        rule: contrastCause(page, box),
      }),
    };
  }
}

/**
 * Reports whether a text is faded until it is pointed at, or is a spoiler.
 * @param {Survey} page
 * @param {Box} box
 * @param {boolean} matchesGround
 */
function showsOnHover(page, box, matchesGround) {
  if (matchesGround) return !native(box.element).closest("a, button") && changesOnHover(page, box.element, "color");
  return boxChain(box).some((at) => Number(at.style.opacity) < 0.5 && changesOnHover(page, at.element, "opacity"));
}

/**
 * The ratio overstates what can be read on a dark ground, and knows nothing of hue.
 * @param {Color} text
 * @param {Color} ground
 */
function isIllegible(text, ground) {
  const distance = colorDistance(text, ground);
  if (distance > 260) return false;
  const ratio = contrastRatio(text, ground),
    light = luminance(ground);
  return distance < 100 ? ratio < (light < 0.1 ? 1.6 : 1.32) : ratio < 1.25 && (light > 0.7 || light < 0.03);
}

/**
 * Composes a text and what its ancestors paint behind it, once for each colour of a gradient. `base` is the first opaque box.
 * @param {Box} box
 * @param {{x: number, y: number}} point
 * @returns {{pairs: [Color, Color][], base: Box | undefined} | undefined} nothing if a picture shows
 */
function colorsAt(box, point) {
  /** @type {[Color, Color][]} */
  let pairs = [[inkOf(box), [0, 0, 0, 0]]];
  let base,
    isScrolled = false;
  for (const at of boxChain(box)) {
    const { style } = at;
    isScrolled ||= at.scrolls;
    const isHidden = pairs.every(([, behind]) => behind[3] === 1);
    if (!isHidden && at.isShown && (isScrolled || !at.parent || at.tag === "body" || hasPoint(at.rect, point))) {
      const image = style.backgroundImage;
      // A field's picture is its arrow or its icon.
      const isIcon = FIELD_TAGS.has(at.tag) && style.backgroundRepeat === "no-repeat";
      if ((/url\(|paint\(|image/.test(image) && !isIcon) || fillsOtherwise(style)) return undefined;
      const stops = isIcon ? [] : (image.match(/\b(rgba?|oklch|oklab|lch|lab|color)\([^()]*\)/g) ?? []).map((stop) => blend(parseColor(stop), fillOf(at)));
      pairs = pairs.flatMap(([text, behind]) =>
        (stops.length > 0 ? stops : [fillOf(at)]).map((fill) => /** @type {[Color, Color]} */ ([blend(text, fill), blend(behind, fill)])),
      );
      if (pairs.length > 32) return undefined;
      if (pairs.every(([, behind]) => behind[3] === 1)) base = at;
    }
    const opacity = Number(style.opacity);
    if (opacity === 1) continue;
    base = undefined;
    pairs = pairs.map(([text, behind]) => [
      [text[0], text[1], text[2], text[3] * opacity],
      [behind[0], behind[1], behind[2], behind[3] * opacity],
    ]);
  }
  const canvas = canvasColor();
  return { pairs: pairs.map(([text, behind]) => [blend(text, canvas), blend(behind, canvas)]), base };
}

/**
 * A wide shadow or border, or a filter, can stand in for a background.
 * @param {CSSStyleDeclaration} style
 */
function fillsOtherwise({ boxShadow, borderImageSource, borderTopWidth, borderBottomWidth, backdropFilter }) {
  const hasWideBorder = borderImageSource !== "none" || parseFloat(borderTopWidth) + parseFloat(borderBottomWidth) > 12;
  return hasWideBorder || /\d\dpx.*inset/.test(boxShadow) || backdropFilter !== "none";
}

/** @param {Item} item */
function isMeantToBeRead(item) {
  const { box } = item,
    { style } = box;
  const isOutlined = style.textShadow !== "none" || parseFloat(style.webkitTextStrokeWidth) > 0;
  if (!isWords(item) || isOutlined || isDisplayType(box) || opacityOf(box) < 0.04 || !isPlain(box) || isDecoration(box)) return false;
  const isFaint = opacityOf(box) * inkOf(box)[3] < 0.5;
  if (isFaint && (style.pointerEvents === "none" || style.userSelect === "none" || parseFloat(style.fontSize) > 32)) return false;
  return !boxChain(box).some((at, depth) => {
    const own = native(at.element),
      control = at.element instanceof HTMLLabelElement && at.element.control;
    const waitsToAppear = Number(at.style.opacity) < 0.5 && (parseFloat(at.style.transitionDuration) > 0 || isTransformed(at));
    const isNamedFaint = depth < 4 && /disabled|spoiler|redact|skeleton|placeholder|watermark|swatch|loading|outside|other-?month/.test(wordsFor(at.element));
    return (
      waitsToAppear ||
      isNamedFaint ||
      at.style.filter !== "none" ||
      own.matches(":disabled, [aria-disabled=true], [aria-busy=true], [data-disabled]") ||
      (control && control.matches(":disabled"))
    );
  });
}

/** @param {Survey} page */
function indexBoxes(page) {
  /** @type {CellIndex<Box>} */
  const index = new CellIndex(1e4, 200);
  for (const box of page.boxes) for (const cell of box.isShown ? index.cellsAt(box.rect) : []) cell.push(box);
  return index;
}

/**
 * Lists the colours that may be painted behind a text besides its ancestors' backgrounds, with null for a picture.
 * @param {Survey} page
 * @param {CellIndex<Box>} index
 * @param {Item} item
 * @param {Box | undefined} base
 * @param {{x: number, y: number}} point
 */
function otherBackgrounds(page, index, item, base, point) {
  const { box } = item,
    chain = boxChain(box, base?.parent);
  // Nothing from outside can come between a box and the text in its own flow.
  const scope = base && chain.every((at) => at === base || at.position === "static") ? base : page.boxes[0];
  /** @param {{x: number, y: number}} spot */
  const boxesAt = (spot) =>
    index
      .cellsAt({ left: spot.x, right: spot.x, top: spot.y, bottom: spot.y })[0]
      .filter((other) => hasPoint(other.rect, spot) && !isWithin(box, other) && isWithin(other, scope));
  /** @param {Rect} port */
  const boxesBehind = (port) => boxesAt({ x: Math.min(Math.max(point.x, port.left), port.right), y: centerOf(port).y });
  // Scrolling brings the text over whatever is fixed, or lies behind its scroller.
  const others = [
    ...boxesAt(point),
    ...boxesBehind(page.screen).filter((other) => other.layer?.position === "fixed"),
    ...chain.filter((at) => at.scrolls).flatMap((at) => boxesBehind(at.rect).filter((other) => !isWithin(other, at))),
  ];
  return [
    ...others.map((other) => (PICTURE_TAGS.has(other.tag) || other.style.backgroundImage !== "none" ? null : fillOf(other))),
    ...[...chain, ...others].flatMap((at) => pseudoFills(at, item.lines[0])),
  ];
}

/**
 * Lists the colours of those of a box's ::before and ::after that are large enough to lie behind a line.
 * @param {Box} box
 * @param {Rect} line
 */
function pseudoFills(box, line) {
  return ["::before", "::after"].flatMap((name) => {
    const style = getComputedStyle(box.element, name);
    if (style.content === "none" || (style.position === "static" && !/grid/.test(box.display))) return [];
    if (parseFloat(style.borderTopWidth) + parseFloat(style.borderBottomWidth) > 8) return [null];
    const isSmall = parseFloat(style.height) < heightOf(line) / 2 || parseFloat(style.width) < widthOf(line) / 2;
    if (isSmall && style.transform === "none") return [];
    return [style.backgroundImage !== "none" || style.content.includes("url(") ? null : parseColor(style.backgroundColor)];
  });
}

/**
 * Prefers a background that names a variable which is not defined.
 * @param {Survey} page
 * @param {Box} box
 */
function contrastCause(page, box) {
  const chain = boxChain(box);
  for (const at of chain.slice(0, chain.findIndex((other) => fillOf(other)[3] === 1) + 1 || undefined)) {
    const cause = fillOf(at)[3] === 0 ? causeIn(page, at.element, "background-color") : "";
    const variable = cause.match(/var\((--[\w-]+)\)/)?.[1];
    if (variable && !at.style.getPropertyValue(variable)) return `${cause}, where ${variable} is not defined`;
  }
  if (inkOf(box)[3] === 0) return `${causeIn(page, box.element, "background-clip")}, with no background`;
  const faint = chain.find((at) => Number(at.style.opacity) < 0.5);
  if (faint) return causeIn(page, faint.element, "opacity");
  const source = chain.find((at) => at.style.color !== at.parent?.style.color) ?? box;
  const filled = chain.find((at) => fillOf(at)[3] > 0);
  if (filled === source) return causeIn(page, source.element, "color", "background-color");
  const background = filled && filled.index > source.index ? causeIn(page, filled.element, "background-color") : "";
  return [causeIn(page, source.element, "color"), background].filter(Boolean).join(" and ");
}
