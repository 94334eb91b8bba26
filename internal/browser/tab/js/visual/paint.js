// Colours, and how much an element paints.

/** @typedef {[red: number, green: number, blue: number, alpha: number]} Color channels to 255, and alpha to 1 */

/** @type {Map<string, Color>} */
const parsedColors = new Map();

/**
 * @param {string} text a computed colour
 * @returns {Color}
 */
function parseColor(text) {
  let color = parsedColors.get(text);
  if (color) return color;
  const channels = text.match(/^rgba?\(([\d.]+), ([\d.]+), ([\d.]+)(?:, ([\d.]+))?\)$/);
  if (channels) {
    color = [Number(channels[1]), Number(channels[2]), Number(channels[3]), Number(channels[4] ?? 1)];
  } else {
    // The browser converts oklch() and the other colour spaces.
    const context = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true }));
    context.fillStyle = text;
    context.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = context.getImageData(0, 0, 1, 1).data;
    color = [red, green, blue, alpha / 255];
  }
  parsedColors.set(text, color);
  return color;
}

/**
 * Paints one colour over another.
 * @param {Color} top
 * @param {Color} below
 * @returns {Color}
 */
function blend(top, below) {
  if (top[3] === 1 || below[3] === 0) return top;
  if (top[3] === 0) return below;
  const rest = below[3] * (1 - top[3]),
    alpha = top[3] + rest;
  /** @param {number} i */
  const channel = (i) => (top[i] * top[3] + below[i] * rest) / alpha;
  return [channel(0), channel(1), channel(2), alpha];
}

/**
 * The relative luminance of WCAG 2.
 * @param {Color} color
 */
function luminance(color) {
  /** @param {number} value */
  const linear = (value) => (value <= 10.31 ? value / 3294.6 : ((value / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * linear(color[0]) + 0.7152 * linear(color[1]) + 0.0722 * linear(color[2]);
}

/**
 * @param {Color} a
 * @param {Color} b
 */
function contrastRatio(a, b) {
  const ratio = (luminance(a) + 0.05) / (luminance(b) + 0.05);
  return Math.max(ratio, 1 / ratio);
}

/**
 * @param {Color} a
 * @param {Color} b
 */
function colorDistance(a, b) {
  return Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

/** @param {Color} color */
function hexOf(color) {
  return `#${color
    .slice(0, 3)
    .map((value) => Math.round(value).toString(16).padStart(2, "0"))
    .join("")}`;
}

/** @param {Box} box */
function fillOf(box) {
  return (box.fill ??= box.display === "contents" ? [0, 0, 0, 0] : parseColor(box.style.backgroundColor));
}

/** @param {Box} box */
function inkOf(box) {
  return parseColor(box.style.webkitTextFillColor);
}

/**
 * Returns the opacity of a box, with that of its ancestors.
 * @param {Box} box
 * @returns {number}
 */
function opacityOf(box) {
  return (box.opacity ??= Number(box.style.opacity) * (box.parent ? opacityOf(box.parent) : 1));
}

/**
 * Returns the colour that a box and its ancestors put behind its content, or null if a picture or gradient shows.
 * @param {Box} box
 * @returns {Color | null}
 */
function groundOf(box) {
  if (box.ground !== undefined) return box.ground;
  if (box.style.backgroundImage !== "none") return (box.ground = null);
  const fill = fillOf(box);
  const below = fill[3] === 1 ? fill : box.parent ? groundOf(box.parent) : canvasColor();
  return (box.ground = below && blend(fill, below));
}

/** The colour of a page without a background. */
function canvasColor() {
  const { colorScheme } = getComputedStyle(native(document).documentElement);
  const schemes = colorScheme === "normal" ? (native(document).head?.querySelector("meta[name=color-scheme i]")?.getAttribute("content") ?? "") : colorScheme;
  const isDark = schemes.includes("dark") && (!schemes.includes("light") || matchMedia("(prefers-color-scheme: dark)").matches);
  return parseColor(isDark ? "rgb(18, 18, 18)" : "rgb(255, 255, 255)");
}

/**
 * Returns how much an element may hide of what is below it, from 0 to 1.
 * @param {Element} element
 */
function coverageOf(element) {
  const style = getComputedStyle(element);
  const isFilled =
    PICTURE_TAGS.has(native(element).localName) || element instanceof SVGElement || style.backgroundImage !== "none" || style.backdropFilter !== "none";
  const fills = [style, ...pseudoLayers(element)].map((layer) => (layer.backgroundImage === "none" ? parseColor(layer.backgroundColor)[3] : 1));
  return selfAndAncestors(element).reduce((alpha, at) => alpha * Number(getComputedStyle(at).opacity), isFilled ? 1 : Math.max(...fills));
}

/**
 * Returns the styles of an element's ::before and ::after, where they are laid over or under it.
 * @param {Element} element
 */
function pseudoLayers(element) {
  return ["::before", "::after"]
    .map((name) => getComputedStyle(element, name))
    .filter((style) => {
      return style.content !== "none" && style.display !== "none" && /absolute|fixed/.test(style.position);
    });
}
