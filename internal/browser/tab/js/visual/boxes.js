// Questions about one box or text of the survey.

/** @param {Box} box */
function isFloating(box) {
  return box.position === "absolute" || box.position === "fixed";
}

/** @param {Box} box */
function isTransformed({ style }) {
  return style.transform !== "none" || style.translate !== "none" || style.scale !== "none" || style.rotate !== "none";
}

/**
 * @param {Box} outer
 * @param {Box} box
 */
function isWithin(box, outer) {
  return box.index >= outer.index && box.index < outer.end;
}

/**
 * Lists a box and its ancestors, up to but without the given one.
 * @param {Box} box
 * @param {Box} [outer]
 */
function boxChain(box, outer) {
  const chain = [];
  for (let at = /** @type {Box | undefined} */ (box); at && at !== outer; at = at.parent) chain.push(at);
  return chain;
}

/**
 * Returns the box whose lines hold a box's text.
 * @param {Box} box
 */
function blockOf(box) {
  let block = box;
  while (block.parent && (block.display === "inline" || block.display === "contents")) block = block.parent;
  return block;
}

/**
 * @param {Survey} page
 * @param {Box} box
 */
function fillsScreen(page, box) {
  return shareIn(page.screen, box.rect) > 0.8;
}

/**
 * Returns the box that holds this one still while the page scrolls, if any.
 * @param {Box} box
 */
function fixedLayerOf(box) {
  return boxChain(box).find((at) => at.position === "fixed" && at.reach.by.top === at);
}

/**
 * Reports whether a box looks as its rectangle and colours say: nothing masks, turns or blends it, and it stands still.
 * @param {Box} box
 */
function isPlain(box) {
  return (
    !box.isMoving &&
    box.style.writingMode === "horizontal-tb" &&
    boxChain(box).every(({ style, position }) => {
      const isTurned = style.rotate !== "none" || !/^none|^matrix\([\d.]+, 0, 0, [\d.]+,/.test(style.transform);
      const isMasked = style.clipPath !== "none" || style.maskImage !== "none" || (style.getPropertyValue("clip") !== "auto" && position !== "static");
      return !isTurned && !isMasked && style.mixBlendMode === "normal" && !/blur|invert|url/.test(style.filter);
    })
  );
}

/**
 * Reports whether the author marks a box as no part of the page's content.
 * @param {Box} box
 */
function isDecoration(box) {
  return boxChain(box).some(({ element }) => native(element).matches("[aria-hidden=true], [inert]"));
}

/**
 * Very large letters that are no heading are an ornament.
 * @param {Box} box
 */
function isDisplayType(box) {
  return parseFloat(box.style.fontSize) > (/^h[12]$/.test(blockOf(box).tag) ? 100 : 60);
}

/**
 * Reports whether a text has words or numbers, and is no icon's ligature.
 * @param {Item} item
 */
function isWords({ text, box }) {
  return /[\p{L}\p{N}]/u.test(text) && !/icon|symbols|awesome/i.test(box.style.fontFamily.split(",")[0]);
}

/**
 * Returns the words by which the author calls an element: its tag, id, classes and role.
 * @param {Element} element
 */
function wordsFor(element) {
  const own = native(element);
  // Utility classes such as "overflow-x-scroll" or "md:top-0" say how it looks, not what it is.
  const classes = [...own.classList].filter((name) => !/[:[]|^(overflow|scroll|text|bg|border|shadow|rounded)-/.test(name));
  return [own.localName, ...["id", "role", "aria-roledescription"].map((name) => own.getAttribute(name) ?? ""), ...classes].join(" ").toLowerCase();
}
