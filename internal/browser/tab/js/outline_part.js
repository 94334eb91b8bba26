// The lines of `verify page --within`: one element as a tree, with all its text, controls and images.

const MAX_PART_LINES = 100;
const MAX_SHOWN_OPTIONS = 8;
const PICTURES = "img, svg, canvas, video, audio, iframe, progress, meter";

/**
 * Also scrolls the element into view, for a screenshot.
 * @param {string} selector
 */
function outlinePart(selector) {
  const all = elementsIn();
  const matches = query(selector, all);
  if (matches.length === 0) return { miss: noMatchMiss(selector) };
  const root = matches.find(isVisible);
  if (!root) return { miss: `${selector} is hidden (${whyHidden(matches[0])})` };
  const box = boxOf(root) ?? native(root).getBoundingClientRect();
  const place = `${Math.round(box.width)}x${Math.round(box.height)} at ${Math.round(box.left + scrollX)},${Math.round(box.top + scrollY)}`;
  const position = matches.length > 1 ? `; match ${matches.indexOf(root) + 1} of ${matches.length}` : "";
  const lines = [`within: ${describePart(root, all)} (${place}${position})`];
  addOutlineTree(shownPartsOf(root), "", lines, all);
  const isCut = [root, ...elementsIn(root).slice(0, 2000)].some((element) => hasOwnText(element) && textOf(element).length > QUOTE_WIDTH);
  native(root).scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  return { lines, text: isCut ? textOf(root).slice(0, 8000) : "", isFrame: root instanceof HTMLIFrameElement };
}

/**
 * Adds a line for each element, with its parts if they fit, and else lines for those, indented. Small elements share a line.
 * @param {Element[]} elements
 * @param {string} indent
 * @param {string[]} lines
 * @param {Element[]} all
 */
function addOutlineTree(elements, indent, lines, all) {
  let isLineOpen = false;
  for (const [index, element] of elements.entries()) {
    if (lines.length >= MAX_PART_LINES) return void lines.push(`${indent}${elements.length - index} more`);
    const next = isLineOpen && describeInline([element], LINE_WIDTH - lines[lines.length - 1].length, all);
    if (next) {
      lines[lines.length - 1] += `; ${next}`;
      continue;
    }
    const parts = shownPartsOf(element);
    const own = describePart(element, all);
    const inline = describeInline(parts, LINE_WIDTH - indent.length - own.length, all);
    lines.push(indent + (inline ? `${own}: ${inline}` : own));
    if (!inline) addOutlineTree(parts, `${indent}  `, lines, all);
    isLineOpen = parts.length === 0;
  }
}

/**
 * Describes some elements and all within them on one line, or returns "" if they do not fit.
 * @param {Element[]} elements
 * @param {number} width
 * @param {Element[]} all
 * @returns {string}
 */
function describeInline(elements, width, all) {
  let line = "";
  for (const element of elements) {
    const parts = shownPartsOf(element);
    if (parts.length > 0 && native(element).matches("li, tr, article, section, form, table, ul, ol")) return "";
    const own = describePart(element, all);
    const inner = parts.length > 0 && width > line.length + own.length && describeInline(parts, width - line.length - own.length, all);
    if (parts.length > 0 && !inner) return "";
    line += (line && "; ") + (inner ? `${own} [${inner}]` : own);
    if (line.length > width) return "";
  }
  return line;
}

/**
 * Lists the children that show something. An unnamed wrapper is replaced by its own.
 * @param {Element} element
 * @returns {Element[]}
 */
function shownPartsOf(element) {
  if (native(element).matches(`${FIELDS}, ${BUTTONS}, ${PICTURES}`)) return [];
  const children = renderedChildren(element).filter((child) => child instanceof Element);
  const isProse = hasOwnText(element);
  return children.flatMap((child) => {
    if (native(child).matches(`${FIELDS}, ${BUTTONS}, ${PICTURES}, a[href]`)) return isControlShown(child) ? [child] : [];
    if (getComputedStyle(child).display === "none") return [];
    if (child instanceof HTMLLabelElement && child.control && isControlShown(child.control)) return shownPartsOf(child); // its control quotes it
    const isNamed = selectorsOf(child).length > 1;
    if (hasOwnText(child)) return textOf(child) && (isNamed || !isProse) ? [child] : shownPartsOf(child);
    const inner = shownPartsOf(child);
    const isGroup = native(child).matches("li, tr, form, fieldset, dialog, [id], [data-testid], [role]") || (isNamed && inner.length > 1);
    return inner.length > 0 && isGroup ? [child] : inner;
  });
}

/**
 * @param {Element} element
 * @param {Element[]} all
 */
function describePart(element, all) {
  const states = ["expanded", "selected", "pressed", "current", "invalid", "busy"].filter((name) => (native(element).getAttribute(`aria-${name}`) ?? "false") !== "false");
  return [describePartContent(element, all), states.length > 0 && `(${states.join(", ")})`].filter(Boolean).join(" ");
}

/**
 * @param {Element} element
 * @param {Element[]} all
 */
function describePartContent(element, all) {
  if (element instanceof HTMLSelectElement) return `${describeControl(element, all)} of ${listFew([...element.options].map((option) => quote(option.label)), MAX_SHOWN_OPTIONS)}`;
  if (native(element).matches(`${FIELDS}, ${BUTTONS}`)) return describeControl(element, all);
  if (native(element).matches("form")) return describeForm(element, all);
  const text = hasOwnText(element) ? textOf(element) : native(element).getAttribute("alt") || native(element).getAttribute("aria-label");
  const name = nameOf(element);
  const address = native(element).matches("a[href], iframe[src]") && (native(element).getAttribute("href") ?? native(element).getAttribute("src"))?.slice(0, 100);
  return [name, text && !name.includes(`=${text}]`) && quote(text), address && !name.includes(address) && address].filter(Boolean).join(" ");
}
