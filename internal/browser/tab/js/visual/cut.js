// Content past an edge that nothing scrolls: clipped, offscreen, no-scroll and tall-modal.

/** @typedef {{item: Item, side: Side, by: Box, length: number, isWhole: boolean}} Cut */

const SLIDING = /carousel|slide(?!-?(in|over|out))|swiper|slick|splide|embla|marquee|ticker|scroll(er|bar|able|ing)|simplebar|\bps\b|virtual|codemirror|monaco|ace_|leaflet|mapbox|maplibre|react-flow|odometer|progress/;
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
  const rect = block && endsInEllipsis(block) ? { ...item.rect, left: Math.max(item.rect.left, block.rect.left), right: Math.min(item.rect.right, block.rect.right) } : item.rect;
  const letter = heightOf(item.lines[0]);
  for (const side of SIDES) {
    const length = excess(rect, reach, side), size = extent(rect, side);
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
 * Returns the box whose lines hold a box's text.
 * @param {Box} box
 */
function blockOf(box) {
  let block = box;
  while (block.parent && (block.display === "inline" || block.display === "contents")) block = block.parent;
  return block;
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
  const isDialog = boxChain(content).some((at) => isFloating(at) && DIALOG.test(wordsFor(at.element))) || (fixed && page.floating.some((box) => box.index <= fixed.end && isBackdrop(page, box)));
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
  return fillsScreen(page, box) && fillOf(box)[3] > 0 && fillOf(box)[3] * opacityOf(box) < 1 && !(Number(box.style.zIndex) < 0) && box.style.pointerEvents !== "none";
}

/**
 * @param {Survey} page
 * @param {Box} box
 */
function fillsScreen(page, box) {
  return shareIn(page.screen, box.rect) > 0.8;
}

/**
 * Reports whether a box cuts its content on purpose: it clamps, fades, slides, or opens on request.
 * @param {Survey} page
 * @param {Box} by
 * @param {Side} side
 */
function offersTheRest(page, by, side) {
  if (isViewportEdge(by, side)) return false;
  const { style, element, parent = by } = by;
  if (isClamped(by) || style.resize !== "none" || /grab|move|zoom/.test(style.cursor)) return true;
  if (isSideways(side) && (endsInEllipsis(by) || /width/.test(style.transitionProperty))) return true;
  if (boxChain(by).slice(0, 3).some((at) => at.tag !== "body" && SLIDING.test(wordsFor(at.element)))) return true;
  const isPage = heightOf(by.rect) >= heightOf(page.screen) * 0.8 && widthOf(by.rect) >= widthOf(page.screen) * 0.6;
  if (isPage) return false;
  const hasFade = [element, parent.element].flatMap(pseudoLayers).some((layer) => /gradient/.test(layer.backgroundImage) || /…|\.\.\./.test(layer.content));
  const fades = page.floating.some((box) => isWithin(box, parent) && shareIn(box.rect, by.rect) > 0.5 && /gradient/.test(box.style.backgroundImage));
  return hasFade || fades || followsScroller(page, by, side) || hasToggle(by, side) || changesOnHover(page, element, "overflow-x", "overflow-y", "white-space", isSideways(side) ? "width" : "height", isSideways(side) ? "max-width" : "max-height");
}

/**
 * Reports whether a box lies along one that scrolls, as a data grid's header or frozen column does.
 * @param {Survey} page
 * @param {Box} by
 * @param {Side} side
 */
function followsScroller(page, by, side) {
  /** @type {Side[]} */
  const [start, across, back] = isSideways(side) ? ["left", "top", "bottom"] : ["top", "left", "right"];
  return page.boxes.some(({ scrolls, rect, inner }) => {
    const isAlong = scrolls && Math.abs(rect[start] - by.rect[start]) < 4 && Math.abs(extent(rect, side) - extent(by.rect, side)) < 24;
    return isAlong && extent(inner, side) > extent(rect, side) + 1 && Math.min(Math.abs(rect[across] - by.rect[back]), Math.abs(rect[back] - by.rect[across])) < 8;
  });
}

/**
 * Looks beside a box, and in what it shows, for a control that brings the rest of it.
 * @param {Box} by
 * @param {Side} side
 */
function hasToggle(by, side) {
  const own = native(by.element);
  if (own.matches("[aria-expanded=false], [data-state=closed], .collapsed, [title]")) return true;
  const words = isSideways(side) ? /\b(next|prev|previous|forward|scroll)\b|^\s*[‹›«»←→<>❮❯]\s*$/i : /\b(more|expand|show|continue|full|(see|view|read) all)\b/i;
  const neighbours = [own.previousElementSibling, own.nextElementSibling, native(own.nextElementSibling ?? by.element).nextElementSibling, own.parentElement && native(own.parentElement).nextElementSibling];
  const isControl = "button, a, label, summary, [role=button]";
  const controls = [...neighbours, by.element].flatMap((near) => {
    // A neighbour like the box itself is the next of a list, and its controls are its own.
    if (!near || (near !== by.element && native(near).hasAttribute("class") && [by.element, by.parent?.element].some((same) => same && nameOf(same) === nameOf(near)))) return [];
    return native(near).matches(isControl) && near !== by.element ? [near] : [...native(near).querySelectorAll(isControl)].slice(0, 10);
  });
  return controls.some((control) => {
    const isInside = own.contains(control), rect = control.getBoundingClientRect();
    if (isInside ? !encloses(by.rect, rect) : areaOf(rect) === 0) return false;
    const label = `${control.getAttribute("aria-label") ?? control.textContent}`;
    return words.test(label.slice(0, 60)) || (!isSideways(side) && control.getAttribute("aria-expanded") === "false" && !control.hasAttribute("aria-haspopup"));
  });
}

/**
 * Reports whether the content was meant to be seen where it is cut.
 * @param {Survey} page
 * @param {Cut} cut
 * @param {string} kind
 */
function isAccident(page, cut, kind) {
  const { item, side, by } = cut;
  const { box, reach } = item;
  if ((item.text && !isWords(item)) || !isPlain(box) || isDecoration(box) || opacityOf(box) < 0.4 || (item.text && inkOf(box)[3] < 0.4)) return false;
  if (Math.abs(parseFloat(box.style.textIndent)) > 50 || isDisplayType(box) || specified(blockOf(box), "text-indent").endsWith("%")) return false;
  // What is also past another edge, such as the end of a closed drawer, is not lost to this one.
  if (SIDES.some((other) => isSideways(other) !== isSideways(side) && excess(item.rect, reach, other) >= extent(item.rect, other))) return false;
  const isViewport = isViewportEdge(by, side);
  const chain = boxChain(box, isViewport ? by.parent : by);
  if (!isViewport && shareIn(by.rect, by.reach) === 0) return false;
  if (chain.some((at) => isPutAway(page, at, cut, kind))) return false;
  if (kind === "no-scroll") return side === "bottom" && cut.length > 24 && !isLockedOnPurpose(page, by, box);
  if (kind === "tall-modal") return true;
  if (kind === "clipped" && !isNoticeable(cut)) return false;
  // Text that lies wholly before the start is hidden for screen readers, unless it is in a menu that partly shows.
  const isBeforeStart = cut.isWhole && (side === "top" || side === (box.style.direction === "rtl" ? "right" : "left"));
  return (!isBeforeStart || chain.some(isFloating)) && (cut.isWhole || !isPaintedOver(page, box, centerOf(intersection(item.rect, reach))));
}

/**
 * Nobody misses a last word that wraps out of sight, or expects a whole text in a calendar's cell.
 * @param {Cut} cut
 */
function isNoticeable({ item, side, by, isWhole }) {
  if (isSideways(side)) return widthOf(by.rect) >= (isWhole ? 120 : 48) || (by.tag === "button" && !isWhole);
  if (isWhole || !item.text) return heightOf(by.rect) >= 32;
  const lost = item.lines.filter((line) => excess(line, item.reach, side) > heightOf(line) * 0.3);
  const isCutThrough = lost.some((line) => excess(line, item.reach, side) < heightOf(line) * 0.85);
  return isCutThrough || lost.reduce((sum, line) => sum + widthOf(line), 0) > 9 * heightOf(item.lines[0]);
}

/**
 * Reports whether a box between the content and the edge was moved out, or is one of several pages that slide.
 * @param {Survey} page
 * @param {Box} box
 * @param {Cut} cut
 * @param {string} kind
 */
function isPutAway(page, box, { side, by, item }, kind) {
  const { rect, style } = box;
  if (!box.parent || box.tag === "body") return false;
  if (SLIDING.test(wordsFor(box.element)) || isClamped(box) || (style.textOverflow !== "clip" && box !== blockOf(item.box) && isSideways(side))) return true;
  const size = extent(rect, side), shown = size - Math.max(excess(rect, item.reach, side), 0);
  const frame = isViewportEdge(by, side) ? page.screen : by.rect;
  const isPage = shown <= 1 && Math.abs(size - extent(frame, side)) < 2 && extent(rect, isSideways(side) ? "top" : "left") > 40;
  const before = shown <= 1 && isSideways(side) && native(box.element).previousElementSibling;
  const isBehindRow = before && Math.abs(native(before).getBoundingClientRect().width - widthOf(by.rect)) < 2 && box.parent === by;
  if (isFloating(box) && isSideways(side) && isOpened(box.element)) return false;
  if (isPage || isBehindRow || style.scrollSnapAlign !== "none") return true;
  const moves = /transform|translate/.test(`${style.transitionProperty} ${style.willChange}`);
  if (!isFloating(box)) {
    const isShifted = box.position === "relative" && Math.abs(parseFloat(isSideways(side) ? style.left : style.top)) > 20;
    const isPulled = parseFloat(style.getPropertyValue(isSideways(side) ? "margin-left" : "margin-top")) < -Math.max(size / 2, 40);
    return isShifted || isPulled || (kind !== "tall-modal" && box.display !== "inline" && (isTransformed(box) || (moves && !/^(a|button)$/.test(box.tag))));
  }
  if (shown < Math.min(size * 0.3, 150)) return !isPlacedForWiderScreen(page, box, side);
  if (kind === "tall-modal") return false;
  // A sheet that peeks, or a caption that slides in.
  const isCentered = /-50%/.test(specified(box, "transform") + specified(box, "translate"));
  return (isTransformed(box) && !isCentered) || (kind === "no-scroll" && box.position === "absolute" && size < extent(frame, side) / 2) || changesOnHover(page, box.element, "top", "bottom", "left", "right", "transform", "translate");
}

/**
 * Reports whether a control lies past the right edge because its place is given in pixels from the left.
 * @param {Survey} page
 * @param {Box} box
 * @param {Side} side
 */
function isPlacedForWiderScreen(page, box, side) {
  const isInPixels = side === "right" && /^\d+px$/.test(specified(box, "left")) && Math.abs(box.rect.left - page.screen.right) > 2 && box.rect.left < 1400;
  return isInPixels && /^(a|button)$/.test(box.tag) && !isTransformed(box) && parseFloat(box.style.transitionDuration) === 0;
}

/**
 * An open dialog or menu locks the page behind it. So does a page that a script scrolls.
 * @param {Survey} page
 * @param {Box} by
 * @param {Box} content
 */
function isLockedOnPurpose(page, by, content) {
  const { scrollingElement } = native(document);
  if (by.position === "fixed" && widthOf(by.rect) > widthOf(page.screen) * 0.8 && scrollingElement && scrollingElement.scrollHeight >= content.rect.bottom) return true;
  return (!fixedLayerOf(content) && page.floating.some((box) => isBackdrop(page, box))) || openPanels(page).some((panel) => !isWithin(content, panel) && (panel.position === "fixed" || fillsScreen(page, panel) || DIALOG.test(wordsFor(panel.element))));
}

/**
 * @param {Survey} page
 * @param {Cut} cut
 * @param {string} kind
 */
function describeCut(page, { item, side, by, length }, kind) {
  const subject = itemName(item), isViewport = isViewportEdge(by, side);
  const edge = by.parent ? by.element : page.overflowSource;
  const axis = isSideways(side) ? "overflow-x" : "overflow-y", size = isSideways(side) ? "width" : "height";
  if (kind === "tall-modal") {
    const chain = boxChain(item.box), panel = chain.find((at) => /dialog/.test(wordsFor(at.element))) ?? chain.findLast((at) => isWithin(at, by) && !fillsScreen(page, at) && at.parent) ?? by;
    const where = isViewport ? `${side === "top" ? "above" : "below"} the ${px(page.screen.bottom)} viewport` : `past the ${side} of ${nameOf(by.element)}`;
    return {
      subject: sourceName(panel.element), fault: `is ${px(heightOf(panel.rect))} tall, and no scrolling reaches ${subject.replace(`${nameOf(panel.element)} `, "")}, ${px(length)} ${where}`,
      rule: causeIn(page, edge, ...(side === "top" ? ["align-items", "top"] : []), axis, "position", "top"),
    };
  }
  if (kind === "no-scroll") {
    return { subject: sourceName(edge), fault: `does not scroll, so ${subject} is out of reach, ${px(length)} below the ${isViewport ? "viewport" : "edge"}`, rule: causeIn(page, edge, axis, "position", size) };
  }
  if (kind === "clipped") {
    const cutter = by === item.box ? "its box" : nameOf(by.element);
    return { subject, fault: `is cut off by ${px(length)} at the ${side} of ${cutter} (${sizeOf(by.rect)})`, rule: causeIn(page, edge, size, `max-${size}`, axis, "white-space") };
  }
  const widest = boxChain(item.box).findLast((at) => at.parent && excess(at.rect, item.reach, side) > 2) ?? item.box;
  const rule = causeIn(page, widest.element, `min-${size}`, size, "flex-basis", ...(isFloating(widest) ? SIDES : []), "white-space", ...pullingMargins(widest)) || causeIn(page, edge, axis);
  return { subject, fault: `is ${px(length)} past the ${side} edge of the ${px(extent(page.screen, side))} viewport, where no scrolling reaches`, rule };
}
