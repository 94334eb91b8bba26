// Content in a box without room, where nobody closed it.

/**
 * @param {Survey} page
 * @returns {Generator<Sighting>}
 */
function* collapsedBoxes(page) {
  /** @type {Map<Box, Item>} each box without room, and the first words in it, or else a picture */
  const shut = new Map();
  for (const item of page.shutIn) {
    const by = /** @type {Box} */ (item.reach.shutBy);
    const isContent = item.text || (PICTURE_TAGS.has(item.box.tag) && widthOf(item.rect) >= 48);
    if (isContent && !/\p{L}/u.test(shut.get(by)?.text ?? "")) shut.set(by, item);
  }
  for (const box of page.pictures) {
    const isFlat = heightOf(box.rect) < 1 && widthOf(box.rect) >= 100 && box.tag !== "svg" && specified(box, "height").endsWith("%");
    if (isFlat) shut.set(box, { box, text: "", rect: box.rect, lines: [], reach: box.reach, isValue: false });
  }
  for (const [box, item] of [...shut].slice(0, MAX_CUTTERS)) {
    const side = widthOf(box.rect) < 3 ? "left" : "top",
      size = side === "left" ? "width" : "height";
    // Text for screen readers has neither.
    if (extent(box.rect, side === "left" ? "top" : "left") < 16 || box.isMoving || isLoadingImage(item.box) || !isPlain(box) || isDecoration(item.box))
      continue;
    if (excess(box.rect, box.reach, "left") >= widthOf(box.rect) + 1 || excess(box.rect, box.reach, "right") >= widthOf(box.rect) + 1) continue;
    const opener = openerOf(box, side);
    if (!opener && isClosed(page, box, side)) continue;
    const content = item.text ? quote(collapseSpace(item.text)) : item.box !== box && nameOf(item.box.element);
    yield {
      kind: "collapsed",
      elements: [box.element],
      describe: () => ({
        subject: sourceName(box.element),
        fault: `is ${sizeOf(box.rect)}${content ? `, which hides ${content}` : ""}${opener ? `, though ${nameOf(opener)} is open` : ""}`,
        rule: causeIn(page, box.element, `max-${size}`, size, "flex-basis", "overflow-y"),
      }),
    };
  }
}

/** @param {Box} box */
function isLoadingImage({ element }) {
  return element instanceof HTMLImageElement && (!element.complete || element.naturalWidth === 0);
}

/**
 * Lists a box and the ancestors that are as flat as it is.
 * @param {Box} box
 * @param {Side} side
 */
function flatChain(box, side) {
  const chain = boxChain(box);
  const roomy = chain.findIndex((at) => at !== box && extent(at.rect, side) > extent(box.rect, side) + 2);
  return roomy < 0 ? chain : chain.slice(0, roomy);
}

/**
 * Lists the elements that say whether a box is open.
 * @param {Box} box
 * @param {Side} side
 */
function togglesOf(box, side) {
  return flatChain(box, side).flatMap(({ element }) => {
    const own = native(element),
      id = own.getAttribute("id"),
      before = own.previousElementSibling;
    const named =
      id && native(/** @type {Document} */ (own.getRootNode())).querySelector(`[aria-controls~="${CSS.escape(id)}"]:is([aria-expanded], [aria-selected])`);
    const beside = before && (native(before).matches("[aria-expanded]") ? before : native(before).querySelector(":scope > [aria-expanded]:only-child"));
    return named || (beside && !native(beside).hasAttribute("aria-controls") && beside) || [];
  });
}

/**
 * Returns the control that says that the box is open.
 * @param {Box} box
 * @param {Side} side
 */
function openerOf(box, side) {
  if (side !== "top") return undefined;
  if (native(box.element).matches("details[open] > summary + :last-child")) return box.parent?.element;
  return togglesOf(box, side).find(
    (toggle) => native(toggle).matches("[aria-expanded=true], [aria-selected=true]:not([aria-expanded])") && native(toggle).checkVisibility(),
  );
}

/**
 * Reports whether a box follows a heading, in a section that has nothing to open it with.
 * @param {Box} box
 */
function isLeftShut({ element, parent, style }) {
  const heading = native(element).previousElementSibling;
  if (
    parseFloat(style.transitionDuration) > 0 ||
    !(heading instanceof HTMLHeadingElement) ||
    getComputedStyle(heading).cursor !== "auto" ||
    heading.onclick ||
    !parent ||
    native(element).hasAttribute("role")
  )
    return false;
  return [...native(parent.element).querySelectorAll("a, button, input, label, [role], [tabindex], [onclick]")].every((control) =>
    native(element).contains(control),
  );
}

/**
 * Reports whether the author took the room away, as from a closed accordion. A fault's zero is a result of layout.
 * @param {Survey} page
 * @param {Box} box
 * @param {Side} side
 */
function isClosed(page, box, side) {
  const size = side === "left" ? "width" : "height";
  const chain = flatChain(box, side),
    outer = chain[chain.length - 1].parent;
  if (
    togglesOf(box, side).length > 0 ||
    (outer && /\b0(fr|px)\b(?!,)/.test(specified(outer, side === "left" ? "grid-template-columns" : "grid-template-rows")))
  )
    return true;
  return chain.some((at) => {
    // A flex item that may grow, and a box that scrolls, are meant to get their room from elsewhere.
    const isMeantToFill = at.style.flexGrow !== "0" || (side === "top" && /auto|scroll/.test(at.style.overflowY) && !isFloating(at));
    const isZero = [...(isMeantToFill ? [] : [size]), `max-${size}`].some((property) => /^[01](px|%)?$/.test(specified(at, property)));
    const hasNoShare = at.style.flexGrow === "0" && parseFloat(at.style.flexBasis) === 0;
    const opens = parseFloat(at.style.transitionDuration) > 0 && /^0(px)?$/.test(specified(at, size));
    const isNamedClosed = /collaps|closed|hidden|fold|accordion|drawer|sr-only/.test(wordsFor(at.element));
    return (
      (isZero && !isLeftShut(at)) ||
      hasNoShare ||
      opens ||
      isNamedClosed ||
      /\b0fr/.test(specified(at, "grid-template-rows")) ||
      isTransformed(at) ||
      changesOnHover(page, at.element, size, `max-${size}`)
    );
  });
}
