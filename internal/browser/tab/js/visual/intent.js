// Telling content that is cut on purpose, as in a carousel or a closed drawer, from content that is lost.

const SLIDING =
  /carousel|slide(?!-?(in|over|out))|swiper|slick|splide|embla|marquee|ticker|scroll(er|bar|able|ing)|simplebar|\bps\b|virtual|codemirror|monaco|ace_|leaflet|mapbox|maplibre|react-flow|odometer|progress/;

/**
 * Reports whether a box cuts its content on purpose: it clamps, fades, slides, or opens on request.
 * @param {Survey} page
 * @param {Box} by
 * @param {Side} side
 */
function offersTheRest(page, by, side) {
  if (takesWheel(page, by, side) || hasDrawnScrollBar(by)) return true;
  if (isViewportEdge(by, side)) return false;
  const { style, element, parent = by } = by;
  if (isClamped(by) || style.resize !== "none" || /grab|move|zoom/.test(style.cursor)) return true;
  if (isSideways(side) && (endsInEllipsis(by) || /width/.test(style.transitionProperty))) return true;
  if (
    boxChain(by)
      .slice(0, 3)
      .some((at) => at.tag !== "body" && SLIDING.test(wordsFor(at.element)))
  )
    return true;
  const isPage = heightOf(by.rect) >= heightOf(page.screen) * 0.8 && widthOf(by.rect) >= widthOf(page.screen) * 0.6;
  if (isPage) return false;
  const hasFade = [element, parent.element].flatMap(pseudoLayers).some((layer) => /gradient/.test(layer.backgroundImage) || /…|\.\.\./.test(layer.content));
  const fades = page.floating.some((box) => isWithin(box, parent) && shareIn(box.rect, by.rect) > 0.5 && /gradient/.test(box.style.backgroundImage));
  if (hasFade || fades || followsScroller(page, by, side) || hasToggle(by, side)) return true;
  const size = isSideways(side) ? "width" : "height";
  return changesOnHover(page, element, "overflow-x", "overflow-y", "white-space", size, `max-${size}`);
}

/**
 * Reports whether a script scrolls a box. A passive listener only watches.
 * @param {Survey} page
 * @param {Box} by
 * @param {Side} side
 */
function takesWheel(page, by, side) {
  const near = [by.parent, by, page.boxes[by.index + 1]].flatMap((box) => box?.element ?? []);
  const isPage = fillsScreen(page, by) || !by.parent;
  if (isPage && isSideways(side)) return false;
  return [...near, ...(isPage ? [window, document] : [])].some((target) => {
    const { wheel = [], mousewheel = [] } = page.listenersOf(target) ?? {};
    return [...wheel, ...mousewheel].some(({ passive }) => !passive);
  });
}

/**
 * Reports whether a library has put a scroll bar of its own in a box or beside it.
 * @param {Box} by
 */
function hasDrawnScrollBar({ element }) {
  const { lastElementChild, nextElementSibling } = native(element);
  return [lastElementChild, nextElementSibling].some((near) => near && !textOf(near) && /scroll[-_]*(bar|rail|thumb|track)/.test(wordsFor(near)));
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
    return (
      isAlong && extent(inner, side) > extent(rect, side) + 1 && Math.min(Math.abs(rect[across] - by.rect[back]), Math.abs(rect[back] - by.rect[across])) < 8
    );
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
  const words = isSideways(side)
    ? /\b(next|prev|previous|forward|scroll)\b|^\s*[‹›«»←→<>❮❯]\s*$/i
    : /\b(more|expand|show|continue|full|(see|view|read) all)\b/i;
  const neighbours = [
    own.previousElementSibling,
    own.nextElementSibling,
    native(own.nextElementSibling ?? by.element).nextElementSibling,
    own.parentElement && native(own.parentElement).nextElementSibling,
  ];
  const isControl = "button, a, label, summary, [role=button]";
  const controls = [...neighbours, by.element].flatMap((near) => {
    // A neighbour like the box itself is the next of a list, and its controls are its own.
    if (
      !near ||
      (near !== by.element && native(near).hasAttribute("class") && [by.element, by.parent?.element].some((same) => same && nameOf(same) === nameOf(near)))
    )
      return [];
    return native(near).matches(isControl) && near !== by.element ? [near] : [...native(near).querySelectorAll(isControl)].slice(0, 10);
  });
  return controls.some((control) => {
    const isInside = own.contains(control),
      rect = control.getBoundingClientRect();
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
  if (kind === "clipped" && !isNoticeable(page, cut)) return false;
  // Text that lies wholly before the start is hidden for screen readers, unless it is in a menu that partly shows.
  const isBeforeStart = cut.isWhole && (side === "top" || side === (box.style.direction === "rtl" ? "right" : "left"));
  return (!isBeforeStart || chain.some(isFloating)) && (cut.isWhole || !isPaintedOver(page, box, centerOf(intersection(item.rect, reach))));
}

/**
 * Nobody misses a last word that wraps out of sight or a legend outside a chart's frame, or expects a whole text in a calendar's cell.
 * @param {Survey} page
 * @param {Cut} cut
 */
function isNoticeable(page, { item, side, by, isWhole }) {
  if (isWhole && page.pictures.some((box) => box.tag !== "img" && isWithin(box, by) && shareIn(by.rect, box.rect) > 0.8)) return false;
  if (widthOf(by.rect) < 200 && boxChain(by).some((at) => /calendar|schedul|gantt|daygrid/.test(wordsFor(at.element)) && at.tag !== "body")) return false;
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
  const size = extent(rect, side),
    shown = size - Math.max(excess(rect, item.reach, side), 0);
  const frame = isViewportEdge(by, side) ? page.screen : by.rect;
  const isPage = shown <= 1 && Math.abs(size - extent(frame, side)) < 2 && extent(rect, isSideways(side) ? "top" : "left") > 40;
  const before = shown <= 1 && isSideways(side) && native(box.element).previousElementSibling;
  const isBehindRow = before && Math.abs(native(before).getBoundingClientRect().width - widthOf(by.rect)) < 2 && box.parent === by;
  if (isFloating(box) && (isOpened(box.element) || (shown > 8 && hangsOpen(box)))) return false;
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
  const isOnBoard = kind === "no-scroll" && box.position === "absolute" && size < extent(frame, side) / 2;
  return (isTransformed(box) && !isCentered) || isOnBoard || changesOnHover(page, box.element, "top", "bottom", "left", "right", "transform", "translate");
}

/**
 * Reports whether a box is the open menu of the control before it.
 * @param {Box} box
 */
function hangsOpen({ element }) {
  return Boolean(native(element).previousElementSibling?.matches("[aria-expanded=true]"));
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
  if (by.position === "fixed" && widthOf(by.rect) > widthOf(page.screen) * 0.8 && scrollingElement && scrollingElement.scrollHeight >= content.rect.bottom)
    return true;
  if (!fixedLayerOf(content) && page.floating.some((box) => isBackdrop(page, box))) return true;
  return openPanels(page).some(
    (panel) => !isWithin(content, panel) && (panel.position === "fixed" || fillsScreen(page, panel) || DIALOG.test(wordsFor(panel.element))),
  );
}
