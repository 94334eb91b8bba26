// Pictures that are missing, stretched or far too large. One that failed to load or decode is the requests rule's.

/**
 * @param {Survey} page
 * @returns {Generator<Sighting>}
 */
function* missingPictures(page) {
  for (const box of page.pictures) {
    const fault = box.tag === "img" ? missingSource(box) : box.tag === "svg" ? missingSymbol(box) : "";
    if (fault && isInReach(box)) yield { kind: "broken-image", elements: [box.element], describe: () => ({ subject: pictureName(box), fault }) };
  }
  const pages = loadedResources().filter(
    ({ initiatorType, contentType, responseStatus }) => initiatorType === "css" && contentType === "text/html" && responseStatus === 200,
  );
  for (const { name } of pages.slice(0, 5)) {
    const box = page.boxes.find((at) => at.isShown && at.style.backgroundImage.includes(`"${name}"`));
    if (!box || !isInReach(box)) continue;
    const describe = () => ({
      subject: sourceName(box.element),
      fault: `has the background ${pathOf(name)}, which is served as text/html`,
      rule: causeIn(page, box.element, "background-image"),
    });
    yield { kind: "broken-image", elements: [], describe };
  }
}

/** Older browsers give no contentType. */
function loadedResources() {
  return /** @type {(PerformanceResourceTiming & {contentType?: string})[]} */ (performance.getEntriesByType("resource"));
}

/** @param {string} address */
function pathOf(address) {
  return /^https?:/.test(address) ? address.replace(/^https?:\/\/[^/]*|[?#].*/g, "").slice(-80) : address.split(/[;,/]/)[0];
}

/** @param {Box} box */
function isInReach(box) {
  return areaOf(intersection(box.rect, box.reach)) >= 100 && !box.isMoving;
}

/** @param {Box} box */
function pictureName({ element }) {
  const alt = element.getAttribute("alt");
  return sourceName(element) + (alt ? ` ${quote(alt)}` : "");
}

/**
 * A script fills in a lazy picture, and finds its address in an attribute.
 * @param {Element} image
 */
function isLazy(image) {
  return (
    image.getAttributeNames().some((name) => /^data-.*(src|lazy|original|url|image)/.test(name)) || /lazy|preview|placeholder|skeleton/.test(wordsFor(image))
  );
}

/** @param {Box} box */
function missingSource({ element, rect, style }) {
  if (!(element instanceof HTMLImageElement) || element.currentSrc || element.getAttribute("src") || element.srcset || !element.alt || isLazy(element))
    return "";
  const hasRoom = element.hasAttribute("src") || element.hasAttribute("width") || heightOf(rect) >= 32;
  return hasRoom && element.complete && style.backgroundImage === "none" && style.content === "normal"
    ? `has ${element.hasAttribute("src") ? "an empty" : "no"} src`
    : "";
}

/** @param {Box} box */
function missingSymbol({ element }) {
  const use = element.firstElementChild;
  if (!(use instanceof SVGUseElement) || use.nextElementSibling || !use.href.baseVal.startsWith("#")) return "";
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  return native(root).getElementById(use.href.baseVal.slice(1)) ? "" : `uses ${quote(use.href.baseVal)}, which the page does not define`;
}

/**
 * @param {Survey} page
 * @returns {Generator<Sighting>}
 */
function* distortedImages(page) {
  for (const box of page.pictures) {
    const { element: image, style } = box;
    if (!(image instanceof HTMLImageElement) || !image.complete) continue;
    const { naturalWidth, naturalHeight, width, height } = image;
    const stretch = width / height / (naturalWidth / naturalHeight);
    // A tiny picture is a spacer or a placeholder, and a thin one a rule or a bar.
    if (Math.min(naturalWidth, naturalHeight) < 16 || Math.min(width, height) < 12 || Math.max(width, height) < 32) continue;
    // A backdrop is seldom looked at, and often abstract.
    const isBehindContent = isFloating(box) && areaOf(box.rect) > areaOf(page.screen) * 0.3;
    if (Math.max(stretch, 1 / stretch) < (isBehindContent ? 2 : 1.25)) continue;
    const isVector =
      /\.svgz?([?#]|$)|^data:image\/svg/.test(image.currentSrc) ||
      loadedResources().some(({ name, contentType }) => name === image.currentSrc && contentType?.includes("svg"));
    const isPhoto = /avatar|photo|logo|thumb|product|profile|cover/.test(wordsFor(image)) || (/\.jpe?g/i.test(image.currentSrc) && !isFloating(box));
    const isOrnament = image.matches("[role=presentation], [role=none]") || isDecoration(box) || (image.getAttribute("alt") === "" && !isPhoto);
    if (style.objectFit !== "fill" || isVector || isOrnament || (isLazy(image) && !image.matches("[class*=loaded]")) || !isInReach(box) || !isPlain(box))
      continue;
    yield {
      kind: "distorted",
      elements: [image],
      describe: () => ({
        subject: pictureName(box),
        fault: `is drawn ${width}x${height}px without object-fit, but ${pathOf(image.currentSrc).split("/").pop()} is ${naturalWidth}x${naturalHeight}px`,
        rule: causeIn(page, image, "height", "width", "max-width", "max-height", "aspect-ratio"),
      }),
    };
  }
}

/**
 * @param {Survey} page
 * @returns {Generator<Sighting>}
 */
function* giantIcons(page) {
  for (const box of page.pictures) {
    const side = Math.min(widthOf(box.rect), heightOf(box.rect));
    const drawn = side >= 96 && (box.tag === "svg" ? drawnIconSize(box) : box.tag === "img" && imageIconSize(box));
    if (!drawn || (isFloating(box) && specified(box, "width") !== "auto") || opacityOf(box) < 0.4 || !isInReach(box) || hasOwnSize(box)) continue;
    // Alone in its box, a picture of this size may be an illustration.
    const around = boxChain(box).slice(1, 4),
      label = around.reduce((found, at) => found || textOf(at.element), "");
    const isInLine = around.slice(0, 2).some((at) => /^(a|button|li|label|p|span|h\d)$/.test(at.tag)) || sizeOf(box.rect) === "300x150px";
    if (side < (label ? (isInLine ? 96 : 180) : 300)) continue;
    yield {
      kind: "giant-icon",
      elements: [box.element],
      describe: () => ({
        subject: sourceName(box.element) + (label && ` beside ${quote(label)}`),
        fault: `is an icon of ${drawn} that fills ${sizeOf(box.rect)}${specified(box, "width") === "auto" ? ", since nothing sets its size" : ""}`,
        rule: causeIn(page, box.element, "width", "height"),
      }),
    };
  }
}

/**
 * Returns the grid of an SVG that is drawn as icon sets draw theirs: square, of a few shapes and of one colour.
 * @param {Box} box
 */
function drawnIconSize({ element, style }) {
  if (!(element instanceof SVGSVGElement) || element.getAttribute("preserveAspectRatio") === "none" || /crisp/i.test(style.shapeRendering)) return "";
  const use = element.querySelector(":scope > use:only-child");
  const symbol = use instanceof SVGUseElement && use.href.baseVal.startsWith("#") && native(document).getElementById(use.href.baseVal.slice(1));
  const drawing = symbol instanceof SVGSymbolElement ? symbol : element;
  const { width, height } = drawing.viewBox.baseVal;
  if (
    !width ||
    Math.max(width / height, height / width) > 1.4 ||
    drawing.querySelector("text, image, foreignObject, pattern, linearGradient, radialGradient, [stroke-dasharray]")
  )
    return "";
  const shapes = [...drawing.querySelectorAll("path, circle, rect, line, polyline, polygon, ellipse")];
  // The grid of a QR code is odd, from 21 up.
  const isSmallGrid = Math.max(width, height) <= 48 && (width < 21 || width % 2 === 0),
    isLargeGrid = [256, 512, 960, 1024].includes(height) && shapes.length <= 2;
  if (
    shapes.length === 0 ||
    shapes.length > 12 ||
    !(isSmallGrid || isLargeGrid) ||
    shapes.some((shape) => (shape.getAttribute("d")?.length ?? 0) > 3000 || /crisp/i.test(getComputedStyle(shape).shapeRendering))
  )
    return "";
  const paints = new Set(shapes.flatMap((shape) => [getComputedStyle(shape).fill, getComputedStyle(shape).stroke]).filter((paint) => paint !== "none"));
  const isInButton = isSmallGrid && element.parentElement?.matches("a, button") && hasOwnText(element.parentElement);
  return isInButton || paints.size <= (isSmallGrid && [16, 20, 24].includes(height) ? 2 : 1) ? `${width}x${height}` : "";
}

/** @param {Box} box */
function imageIconSize({ element, rect, style }) {
  if (
    !(element instanceof HTMLImageElement) ||
    style.imageRendering !== "auto" ||
    style.filter !== "none" ||
    isLazy(element) ||
    !element.currentSrc.startsWith("http")
  )
    return "";
  const { naturalWidth, naturalHeight, currentSrc } = element;
  const isSquare = naturalWidth > 0 && Math.max(naturalWidth / naturalHeight, naturalHeight / naturalWidth) <= 1.4;
  if (isSquare && naturalWidth >= 12 && naturalWidth <= 64 && widthOf(rect) >= 5 * naturalWidth && style.objectFit !== "cover")
    return `${naturalWidth}x${naturalHeight}px`;
  // Chromium gives an SVG file without a size this natural height.
  const isIcon =
    /icon/i.test(`${pathOf(currentSrc)} ${wordsFor(element)}`) ||
    (element.getAttribute("alt") === "" && element.nextSibling instanceof Text && element.nextSibling.data.trim() !== "");
  return isSquare && naturalHeight === 150 && pathOf(currentSrc).endsWith(".svg") && isIcon ? "no size" : "";
}

/**
 * Reports whether the author chose the size, on the picture or on a frame that holds nothing else.
 * @param {Box} box
 */
function hasOwnSize(box) {
  const frames = boxChain(box)
    .slice(0, 3)
    .filter((at) => at === box || (at.end - at.index === box.end - at.index && box.index - at.index <= 2 && !textOf(at.element)));
  if (frames.length > 1 && ["width", "height"].every((property) => specified(box, property).endsWith("%"))) return true;
  return frames.some((at) => ["width", "height", "max-width", "max-height"].some((property) => /px/.test(specified(at, property))));
}
