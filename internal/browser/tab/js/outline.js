// The lines of `verify page`. A summary shows about fifteen, so each packs several items, and the most useful come first.

const LINE_WIDTH = 180;
/** Chromium searches the whole page for each field's labels. */
const MAX_LABELLED_PAGE = 3000;
const FIELDS = "input:not([type=hidden]), select, textarea, [contenteditable]:not([contenteditable=false])";
const BUTTONS = "button, summary, [role=button], [role=tab], [role=switch], [role=checkbox], [role=menuitem], [role=combobox]";
const ALERTS = "[role=alert], [role=status], .alert, .flash, .errornote, .errorlist, .invalid-feedback, #error_explanation";
const DIALOGS = "dialog, [role=dialog], [role=alertdialog]";
const LANDMARKS = "main, nav, aside, search, iframe, body > header, body > footer, body > * > header, body > * > footer";

function outline() {
  const all = elementsIn();
  /** @param {string} selector */
  const shown = (selector) => all.filter((element) => native(element).matches(selector) && isVisible(element));
  const controls = all.filter((element) => native(element).matches(`${FIELDS}, ${BUTTONS}`) && isControlShown(element));
  /** @param {Element} control */
  const describe = (control) => describeControl(control, all);
  const forms = shown("form");
  const links = [...Map.groupBy(shown("a[href]"), (link) => link.getAttribute("href")).values()].map(([first]) => first);
  const lines = [
    `title: ${quote(native(document).title)}`,
    ...packLines("alerts", innermost(shown(ALERTS).filter(textOf)), 1, (alert) => quote(textOf(alert))),
    ...packLines("dialogs", shown(DIALOGS), 1, (dialog) => `${uniqueSelector(dialog, all)} ${quote(textOf(dialog))}`),
    ...packLines("headings", shown("h1, h2, h3, [role=heading]"), 2, (heading) => `${native(heading).localName} ${quote(textOf(heading))}`),
    ...packLines("landmarks", shown(`${LANDMARKS}, [role=main], [role=navigation]`), 1, (landmark) => uniqueSelector(landmark, all)),
    ...forms.slice(0, 20).flatMap((form) => packLines(describeForm(form, all), controls.filter((control) => native(form).contains(control)), 3, describe)),
    ...packLines("controls", controls.filter((control) => !native(control).closest("form")), 3, describe),
    ...packLines("lists", shown("table, ul, ol").filter((list) => !list.closest("nav")), 1, (list) => describeList(list, all)),
    ...packLines("links", links, 2, (link) => `${quote(labelOf(link))} ${link.getAttribute("href")?.slice(0, 100)}`),
  ];
  return { lines, text: textOf(shown("main")[0] ?? native(document).documentElement).slice(0, 8000) };
}

/**
 * Packs items into at most maxLines lines, and counts those that do not fit.
 * @param {string} label
 * @param {Element[]} elements
 * @param {number} maxLines
 * @param {(element: Element) => string} describe
 */
function packLines(label, elements, maxLines, describe) {
  /** @type {string[]} */
  const lines = [];
  for (const [index, element] of elements.entries()) {
    const item = describe(element);
    const last = lines.length - 1;
    if (last >= 0 && lines[last].length + item.length < LINE_WIDTH - 15) lines[last] += `; ${item}`;
    else if (lines.length < maxLines) lines.push(`${last < 0 ? label : label.split(" ")[0]}: ${item}`);
    else return lines.with(last, `${lines[last]}; ${elements.length - index} more`);
  }
  return lines;
}

/**
 * @param {Element} form
 * @param {Element[]} all
 */
function describeForm(form, all) {
  const method = (native(form).getAttribute("method") ?? "get").toUpperCase();
  const action = native(form).getAttribute("action");
  const selector = uniqueSelector(form, all);
  return action?.startsWith("javascript:") === false ? `${selector} (${method} ${action})` : selector;
}

/**
 * @param {Element} list
 * @param {Element[]} all
 */
function describeList(list, all) {
  const [count, unit] = list instanceof HTMLTableElement ? [list.querySelectorAll("tbody tr").length, "row"] : [list.childElementCount, "item"];
  return `${uniqueSelector(list, all)} (${count} ${unit}${count === 1 ? "" : "s"})`;
}

/**
 * @param {Element} control
 * @param {Element[]} all
 */
function describeControl(control, all) {
  const selector = controlSelector(control, all);
  const label = labelOf(control);
  const isInput = control instanceof HTMLInputElement;
  const holdsValue = native(control).matches(FIELDS) && !native(control).matches("[type=password], [type=checkbox], [type=radio], [type=submit], [type=button]");
  const states = [
    isInput && control.type !== "text" && !selector.includes(control.type) && control.type,
    control instanceof HTMLSelectElement && `${control.length} options`,
    holdsValue && currentValue(control) && `value ${quote(currentValue(control))}`,
    native(control).matches(":required") && "required",
    isChecked(control) && "checked",
    !isEnabled(control) && "disabled",
  ].filter(Boolean);
  return [selector, label && !selector.includes(label) && quote(label), states.length > 0 && `(${states.join(", ")})`].filter(Boolean).join(" ");
}

/**
 * Prefers a control's label or role to its position, which changes with the layout.
 * @param {Element} control
 * @param {Element[]} all
 */
function controlSelector(control, all) {
  const css = uniqueSelector(control, all);
  const name = css.includes(" > ") && all.length <= MAX_LABELLED_PAGE ? accessibleName(control) : "";
  if (!name || name.length > 40 || name === textOf(control) || !(roleOf(control) || native(control).matches(FIELDS))) return css;
  const named = native(control).matches(FIELDS) ? `label=${JSON.stringify(name)}` : `role=${roleOf(control)}[name=${JSON.stringify(name)}]`;
  const matches = queryOnce(named, all);
  return matches.length === 1 && matches[0] === control ? named : css;
}

/** @type {WeakMap<Element[], Map<string, Element[]>>} */
const queried = new WeakMap();

/**
 * Remembers a selector's matches among one list of the page's elements, because the rows of a table all try the same selectors.
 * @param {string} selector
 * @param {Element[]} all
 */
function queryOnce(selector, all) {
  const known = queried.get(all) ?? new Map();
  if (!known.has(selector)) queried.set(all, known.set(selector, query(selector, all)));
  return /** @type {Element[]} */ (known.get(selector));
}

/** @param {Element} element */
function labelOf(element) {
  const label = /** @type {HTMLInputElement} */ (native(element)).labels?.[0];
  const labelText = label && (label.contains(element) ? textOf(label).replace(textOf(element), "").trim() : textOf(label));
  const own = native(element).matches("select, textarea") ? "" : textOf(element);
  const image = native(element).querySelector("img[alt]")?.getAttribute("alt");
  return native(element).getAttribute("aria-label") || labelText || own || native(element).getAttribute("placeholder") || image || "";
}

/**
 * A hidden checkbox is shown by its label. Those are looked up last, because that searches the whole page.
 * @param {Element} control
 */
function isControlShown(control) {
  return isVisible(control) || isVisible(clickTargetOf(control));
}
