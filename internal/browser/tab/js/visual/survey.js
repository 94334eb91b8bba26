// One pass over the rendered tree, which measures all that the rules share.

/**
 * @typedef {Rect & {by: Record<Side, Box>, shutBy?: Box}} Reach
 * The area in which content can be seen, with scrolling. `by` has the box that sets each edge, and `shutBy` one without room.
 */
/**
 * @typedef {object} Box a rendered element
 * @property {Element} element
 * @property {CSSStyleDeclaration} style
 * @property {Box | undefined} parent
 * @property {string} tag
 * @property {string} display
 * @property {string} position
 * @property {string} overflow
 * @property {Rect} rect
 * @property {Reach} reach its own
 * @property {Reach} inner that of its content
 * @property {Box | undefined} layer the nearest box, itself included, whose content moves apart from the page: fixed, sticky or scrolling
 * @property {boolean} scrolls
 * @property {boolean} isShown
 * @property {boolean} isMoving it or an ancestor is animated
 * @property {number} index its place in Survey.boxes
 * @property {number} end the place after its last descendant
 * @property {Color | undefined} fill see fillOf
 * @property {number | undefined} opacity see opacityOf
 * @property {Color | null | undefined} ground see groundOf
 * @property {Rect | undefined} room see roomIn
 */
/**
 * @typedef {object} Item a text or a control
 * @property {Box} box
 * @property {string} text empty for a control
 * @property {Rect} rect
 * @property {Rect[]} lines where a text's letters are
 * @property {Reach} reach
 * @property {boolean} isValue the text is a field's, so its place is a guess
 */
/**
 * @typedef {object} Survey
 * @property {Box[]} boxes
 * @property {Item[]} texts
 * @property {Item[]} placeholders those of empty fields
 * @property {Item[]} controls
 * @property {Box[]} pictures
 * @property {Box[]} floating the boxes that are absolute or fixed, and shown
 * @property {Item[]} shutIn what lies in a box without room
 * @property {Rect} screen
 * @property {Element} overflowSource the element whose overflow is the viewport's
 * @property {Map<Element, [number, number]>} scrolled where each element was before a rule scrolled it
 * @property {Map<Node, StyleRule[]>} styleRules see styleRulesFor
 * @property {(target: EventTarget) => Record<string, {passive: boolean}[]> | undefined} listenersOf the console's getEventListeners
 * @property {number} probes how many more points the present rule may test
 * @property {Box[]} [panels] see openPanels
 */

const MAX_BOXES = 100000;
const PICTURE_TAGS = new Set(["img", "svg", "canvas", "video", "iframe", "embed", "object"]);
const FIELD_TAGS = new Set(["input", "select", "textarea"]);
/** The children of these are not laid out as boxes and lines. */
const LEAF_TAGS = new Set([...PICTURE_TAGS, ...FIELD_TAGS, "math", "audio", "progress", "meter", "marquee", "noscript"]);
const IF_SHOWN = { contentVisibilityAuto: true, opacityProperty: true, visibilityProperty: true };

/**
 * @param {Survey["listenersOf"]} listenersOf
 * @returns {Survey}
 */
function surveyPage(listenersOf) {
  const { documentElement, body } = native(document);
  /** @type {Survey} */
  const page = {
    boxes: [],
    texts: [],
    placeholders: [],
    controls: [],
    pictures: [],
    floating: [],
    shutIn: [],
    listenersOf,
    probes: 0,
    scrolled: new Map(),
    styleRules: new Map(),
    screen: { left: 0, top: 0, right: innerWidth, bottom: innerHeight },
    overflowSource: getComputedStyle(documentElement).overflow === "visible" ? body : documentElement,
  };
  const range = native(document).createRange();
  const animated = new Set(animatedIn(document));
  /**
   * @param {Element} element
   * @param {Box} [parent]
   */
  const visit = (element, parent) => {
    const own = native(element);
    const box = page.boxes.length < MAX_BOXES && measureBox(page, element, parent);
    if (!box) return;
    const { shadowRoot } = own;
    if (shadowRoot) for (const target of animatedIn(shadowRoot)) animated.add(target);
    box.isMoving ||= animated.size > 0 && animated.has(element);
    page.boxes.push(box);
    if (box.isShown) listBox(page, box);
    const showsText = box.isShown && (box.tag !== "details" || own.hasAttribute("open"));
    /** @param {Node} child */
    const visitChild = (child) => {
      if (child instanceof Element) visit(child, box);
      else if (showsText && child instanceof Text && /\S/.test(child.data)) listText(page, box, child, range);
    };
    if (shadowRoot || box.tag === "slot") renderedChildren(element).forEach(visitChild);
    else if (!LEAF_TAGS.has(box.tag)) for (let child = own.firstChild; child; child = native(child).nextSibling) visitChild(child);
    box.end = page.boxes.length;
  };
  visit(documentElement);
  return page;
}

/**
 * Lists the elements that an animation is changing, or that scrolling animates.
 * @param {Document | ShadowRoot} root
 */
function animatedIn(root) {
  return native(root)
    .getAnimations()
    .flatMap(({ playState, effect }) => {
      if (playState === "finished" || !(effect instanceof KeyframeEffect) || !effect.target || effect.pseudoElement) return [];
      // A background that drifts for ever leaves the content where it is.
      const isBackdrop = effect
        .getKeyframes()
        .every((frame) => Object.keys(frame).every((key) => /^(offset|computedOffset|easing|composite|backgroundPosition.?|boxShadow)$/.test(key)));
      return isBackdrop ? [] : [effect.target];
    });
}

/**
 * @param {Survey} page
 * @param {Element} element
 * @param {Box | undefined} parent
 * @returns {Box | undefined} nothing if neither it nor a descendant can be seen
 */
function measureBox(page, element, parent) {
  const own = native(element),
    style = getComputedStyle(element);
  const { display } = style;
  if (display === "none" || DEV_ELEMENTS.has(own.localName)) return undefined;
  const hasNoBox = display === "contents";
  const isShown = hasNoBox ? style.visibility === "visible" && parent?.tag !== "details" : own.checkVisibility(IF_SHOWN);
  if (!isShown && !hasNoBox && !own.checkVisibility({ ...IF_SHOWN, visibilityProperty: false })) return undefined;
  const position = hasNoBox ? "static" : style.position;
  const overflow = hasNoBox || display === "inline" || !parent || element === page.overflowSource ? "visible" : style.overflow;
  const box = /** @type {Box} */ ({
    element,
    style,
    parent,
    tag: own.localName,
    display,
    position,
    overflow,
    isShown,
    rect: hasNoBox && parent ? parent.rect : plainRect(own.getBoundingClientRect()),
    reach: parent?.inner,
    inner: parent?.inner,
    layer: parent?.layer,
    scrolls: false,
    isMoving: parent?.isMoving ?? false,
    index: page.boxes.length,
    end: 0,
    fill: undefined,
    opacity: undefined,
    ground: undefined,
    room: undefined,
  });
  if (!parent) box.reach = pageReach(page, box);
  else if (isFloating(box)) placeFloating(page, box);
  else if (position === "sticky") box.layer = box;
  box.inner = box.reach;
  if (overflow !== "visible" && !LEAF_TAGS.has(box.tag) && !/^table-(row|.*group)/.test(display)) clipContent(box);
  return box;
}

/**
 * @param {Survey} page
 * @param {Box} root
 * @returns {Reach}
 */
function pageReach({ overflowSource, screen }, root) {
  const { overflowX, overflowY } = getComputedStyle(overflowSource);
  const { direction, writingMode } = getComputedStyle(native(document).body);
  const startsRight = direction === "rtl" || writingMode.endsWith("-rl");
  const isLocked = /hidden|clip/.test(overflowX);
  return {
    left: startsRight && !isLocked ? -Infinity : -scrollX,
    right: startsRight || isLocked ? screen.right - Math.min(scrollX, 0) : Infinity,
    top: -scrollY,
    bottom: /hidden|clip/.test(overflowY) ? screen.bottom : Infinity,
    by: { left: root, top: root, right: root, bottom: root },
  };
}

/**
 * Only its containing block, and what clips that, clips an absolute or fixed box.
 * @param {Survey} page
 * @param {Box} box
 */
function placeFloating(page, box) {
  const isFixed = box.position === "fixed";
  let holder = native(box.element).matches(":modal, :popover-open") ? undefined : box.parent;
  while (holder && (isFixed || holder.position === "static") && !holdsFixed(holder)) holder = holder.parent;
  box.layer = holder?.layer;
  box.reach = holder?.inner ?? page.boxes[0].inner;
  if (isFixed && !holder) {
    box.layer = box;
    box.reach = { ...page.screen, by: { left: box, top: box, right: box, bottom: box } };
  }
}

/** @param {Box} box */
function holdsFixed(box) {
  const { filter, backdropFilter, perspective, contain, willChange, contentVisibility } = box.style;
  const hasEffect = [filter, backdropFilter, perspective].some((value) => value !== "none");
  return (
    hasEffect ||
    isTransformed(box) ||
    contentVisibility !== "visible" ||
    /paint|layout|strict|content/.test(contain) ||
    /transform|filter|perspective/.test(willChange)
  );
}

/**
 * Sets the reach of the content of a box that clips or scrolls.
 * @param {Box} box
 */
function clipContent(box) {
  const { clientWidth, clientHeight, scrollWidth, scrollHeight, scrollLeft, scrollTop } = native(box.element);
  const { rect, reach, style } = box;
  const [x, y = x] = box.overflow.split(" ");
  const inner = (box.inner = { ...reach, by: { ...reach.by } });
  const isReversed = style.direction === "rtl" || /reverse/.test(style.flexFlow);
  for (const side of SIDES) {
    const [overflow, spare, offset] = isSideways(side) ? [x, scrollWidth - clientWidth, scrollLeft] : [y, scrollHeight - clientHeight, scrollTop];
    if (overflow === "visible") continue;
    const isStart = side === "left" || side === "top";
    if (excess(rect, reach, side) <= 0) [inner[side], inner.by[side]] = [rect[side], box];
    // A script may scroll what the user cannot.
    const canScroll = spare > 1 && (/auto|scroll/.test(overflow) || offset !== 0);
    if (!canScroll || areaOf(intersection(rect, reach)) === 0) continue;
    box.scrolls = true;
    inner[side] += isReversed ? (isStart ? -spare : spare) : isStart ? -offset : spare - offset;
  }
  if (box.scrolls) box.layer = box;
  const padding = box.scrolls && clientHeight <= 48 ? parseFloat(style.paddingTop) + parseFloat(style.paddingBottom) : 0;
  if ((x !== "visible" && clientWidth < 3) || (y !== "visible" && clientHeight - padding < 3)) inner.shutBy ??= box;
}

/**
 * @param {Survey} page
 * @param {Box} box
 */
function listBox(page, box) {
  const { tag, rect, reach } = box;
  const element = native(box.element);
  const isPicture = PICTURE_TAGS.has(tag);
  const isControl = FIELD_TAGS.has(tag) || tag === "button" || (tag === "a" ? element.hasAttribute("href") : element.getAttribute("role") === "button");
  const item = isPicture || isControl ? { box, text: "", rect, lines: [rect], reach, isValue: false } : undefined;
  if (reach.shutBy) {
    if (item) page.shutIn.push(item);
    return;
  }
  if (isFloating(box)) page.floating.push(box);
  if (isPicture) page.pictures.push(box);
  if (!item || !isControl || widthOf(rect) < 4 || heightOf(rect) < 4) return;
  page.controls.push(item);
  if (FIELD_TAGS.has(tag)) listValue(page, box);
}

/**
 * @param {Survey} page
 * @param {Box} box
 * @param {Text} node
 * @param {Range} range
 */
function listText(page, box, node, range) {
  range.selectNodeContents(node);
  const rects = range.getClientRects();
  const lines = [];
  const rect = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (let i = 0; i < rects.length; i++) {
    const { left, top, right, bottom } = rects[i];
    if (right - left < 1 || bottom - top < 4) continue;
    // A font leaves about a fifth of its height free above and below most letters.
    const margin = (bottom - top) / 5;
    lines.push({ left, top: top + margin, right, bottom: bottom - margin });
    rect.left = Math.min(rect.left, left);
    rect.right = Math.max(rect.right, right);
    rect.top = Math.min(rect.top, top + margin);
    rect.bottom = Math.max(rect.bottom, bottom - margin);
  }
  if (lines.length > 0) (box.inner.shutBy ? page.shutIn : page.texts).push({ box, text: node.data, rect, lines, reach: box.inner, isValue: false });
}

/**
 * Lists the first line that a field shows as a text, with a low guess of its width.
 * @param {Survey} page
 * @param {Box} box
 */
function listValue(page, box) {
  const { element, style } = box;
  let text = element instanceof HTMLSelectElement && !element.multiple ? element.selectedOptions[0]?.label : "";
  if (element instanceof HTMLInputElement && /^(text|search|email|tel|url|number|submit|button|reset)$/.test(element.type)) text = element.value;
  if (element instanceof HTMLTextAreaElement) text = element.value.split("\n", 1)[0];
  const placeholder = !text && element.matches(":placeholder-shown") && element.getAttribute("placeholder");
  if (placeholder) page.placeholders.push({ box, text: placeholder, rect: box.rect, lines: [], reach: box.reach, isValue: true });
  if (!text?.trim()) return;
  const size = parseFloat(style.fontSize),
    [top, right, bottom, left] = ["top", "right", "bottom", "left"].map((side) => parseFloat(style.getPropertyValue(`padding-${side}`)));
  const width = Math.min(text.length * size * 0.45, widthOf(box.rect) - left - right);
  const isFromLeft = style.direction === "ltr" && /start|left/.test(style.textAlign);
  const start = isFromLeft ? box.rect.left + left : centerOf(box.rect).x;
  const middle = box.tag === "textarea" ? box.rect.top + top + size * 0.7 : centerOf(box.rect).y + (top - bottom) / 2;
  const rect = { left: start, right: start + (isFromLeft ? width : 1), top: middle - size / 3, bottom: middle + size / 3 };
  page.texts.push({ box, text, rect, lines: [rect], reach: box.reach, isValue: true });
}
