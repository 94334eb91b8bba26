// ARIA roles and accessible names, after HTML-AAM and the Accessible Name Computation.

/** @type {Record<string, string>} the elements of each implicit role; the first that matches wins */
const IMPLICIT_ROLES = {
  button: "button, input:is([type=button], [type=submit], [type=reset], [type=image], [type=file])",
  link: "a[href], area[href]",
  checkbox: "input[type=checkbox]",
  radio: "input[type=radio]",
  slider: "input[type=range]",
  spinbutton: "input[type=number]",
  listbox: "select[multiple], select[size]:not([size='0'], [size='1']), datalist",
  combobox: "select, input[list]",
  searchbox: "input[type=search]",
  textbox: "textarea, input:not([type=hidden])",
  option: "option",
  heading: "h1, h2, h3, h4, h5, h6",
  presentation: "img[alt='']:not([title], [aria-label], [aria-labelledby])",
  img: "img, svg",
  list: "ul, ol, menu",
  listitem: "li",
  table: "table",
  caption: "caption",
  rowgroup: "thead, tbody, tfoot",
  row: "tr",
  rowheader: "th[scope^=row], :not(thead) > tr:has(> td) > th:not([scope^=col])",
  columnheader: "th",
  gridcell: ":is([role=grid], [role=treegrid]) td",
  cell: "td",
  main: "main",
  navigation: "nav",
  complementary: "aside",
  banner: "header:not(:is(article, aside, main, nav, section) *)",
  contentinfo: "footer:not(:is(article, aside, main, nav, section) *)",
  region: "section:is([aria-label], [aria-labelledby], [title])",
  form: "form",
  search: "search",
  article: "article",
  dialog: "dialog",
  figure: "figure",
  group: "fieldset, details, optgroup, address, hgroup",
  separator: "hr",
  progressbar: "progress",
  meter: "meter",
  status: "output",
  paragraph: "p",
  blockquote: "blockquote",
  code: "code",
  emphasis: "em",
  strong: "strong",
  deletion: "del, s",
  insertion: "ins",
  mark: "mark",
  time: "time",
  term: "dt, dfn",
  definition: "dd",
};

/** The roles that no element has by itself. */
const OTHER_ROLES = `alert alertdialog application document feed generic grid log marquee math menu menubar menuitem menuitemcheckbox menuitemradio note
radiogroup scrollbar subscript superscript switch tab tablist tabpanel timer toolbar tooltip tree treegrid treeitem`;

const NAMED_BY_CONTENT =
  /^(button|cell|checkbox|columnheader|gridcell|heading|link|menuitem\w*|option|radio|row|rowheader|switch|tab|term|tooltip|treeitem)$/;

function knownRoles() {
  return [...Object.keys(IMPLICIT_ROLES), ...OTHER_ROLES.split(/\s/)];
}

/** @param {string} role */
function canonicalRole(role) {
  return role === "image" ? "img" : role === "none" ? "presentation" : role;
}

/** @param {Element} element */
function roleOf(element) {
  const given = native(element).getAttribute("role")?.toLowerCase().split(/\s+/).map(canonicalRole);
  const role = given?.find((name) => knownRoles().includes(name));
  // What takes the focus cannot be mere presentation.
  if (role && !(role === "presentation" && native(element).matches("a[href], button, input, select, textarea, [tabindex]"))) return role;
  return Object.keys(IMPLICIT_ROLES).find((name) => native(element).matches(IMPLICIT_ROLES[name])) ?? "";
}

/**
 * @param {Element} element
 * @param {string} role
 */
function hasRole(element, role) {
  return native(element).matches(`[role], ${IMPLICIT_ROLES[role] ?? "[role]"}`) && roleOf(element) === role;
}

/**
 * Says why a screen reader skips an element, or returns "".
 * @param {Element} element
 */
function whyUnannounced(element) {
  const muted = selfAndAncestors(element).find((at) => native(at).matches("[aria-hidden=true], [inert]"));
  if (muted) return `${native(muted).hasAttribute("inert") ? "inert" : "aria-hidden"}${muted === element ? "" : ` on ${nameOf(muted)}`}`;
  return isRendered(element) ? "" : whyHidden(element) || "not rendered";
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
function isRendered(element) {
  const isBoxless = native(element).matches("option, optgroup, area") || getComputedStyle(element).display === "contents";
  const parent = isBoxless && selfAndAncestors(element)[1];
  return parent ? isRendered(parent) : native(element).checkVisibility({ visibilityProperty: true });
}

/** @param {Element} element */
function accessibleName(element) {
  return collapseSpace(textAlternative(element, { seen: new Set(), isNested: false }));
}

/**
 * Lists the texts that label an element: those of aria-labelledby, aria-label and its label elements.
 * @param {Element} element
 */
function labelsOf(element) {
  /** @param {Element} label */
  const read = (label) => textAlternative(label, { seen: new Set([element]), isNested: true, isReferenced: true, withHidden: !isRendered(label) });
  const texts = [referencedBy(element).map(read).join(" "), native(element).getAttribute("aria-label") ?? "", ...labelElements(element).map(read)];
  return texts.map(collapseSpace).filter(Boolean);
}

/** @type {Map<Element | null, HTMLLabelElement[]> | undefined} kept until the current call ends */
let labelsByControl;

/**
 * Chromium 156 scans the whole page for each element's `labels`, so this scans it once.
 * @param {Element} element
 */
function labelElements(element) {
  if (!labelsByControl) {
    labelsByControl = Map.groupBy(elementsIn().filter((label) => label instanceof HTMLLabelElement), (label) => label.control);
    Promise.resolve().then(() => (labelsByControl = undefined));
  }
  return labelsByControl.get(element) ?? [];
}

/** @param {Element} element */
function referencedBy(element) {
  const ids = native(element).getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  return ids.flatMap((id) => native(/** @type {Document} */ (native(element).getRootNode())).getElementById(id) ?? []);
}

/** @typedef {{seen: Set<Element>, isNested: boolean, isReferenced?: boolean, withHidden?: boolean}} NameWalk */

/**
 * @param {Element} element
 * @param {NameWalk} walk
 * @returns {string}
 */
function textAlternative(element, walk) {
  const self = native(element);
  if (walk.seen.has(element) || self.matches("script, style, noscript, template")) return "";
  const withHidden = walk.isNested ? walk.withHidden : !isRendered(element);
  if (walk.isNested && !withHidden && (self.matches("[aria-hidden=true]") || !isRendered(element))) return "";
  /** @param {Element} other */
  const refer = (other) => textAlternative(other, { ...walk, isNested: true, isReferenced: true, withHidden: !isRendered(other) });
  const referenced = walk.isReferenced ? "" : referencedBy(element).map(refer).join(" ");
  walk.seen.add(element);
  if (referenced.trim()) return referenced;
  if (walk.isNested && element instanceof HTMLSelectElement) return element.selectedOptions[0]?.label ?? "";
  if (walk.isNested && /^(textbox|searchbox|spinbutton|slider)$/.test(roleOf(element))) return self.matches("[type=password]") ? "" : currentValue(element);
  const sources = [
    () => self.getAttribute("aria-label"),
    () => labelElements(element).map(refer).join(" "),
    () => builtInName(element),
    () => [...self.querySelectorAll(":is(fieldset, table, figure):scope > :is(legend, caption, figcaption)")].map(refer)[0],
    () => (walk.isNested || NAMED_BY_CONTENT.test(roleOf(element)) ? contentName(element, { ...walk, isNested: true, withHidden }) : ""),
    () => self.getAttribute("title"),
    () => self.getAttribute("placeholder") ?? self.getAttribute("aria-placeholder"),
  ];
  for (const source of sources) {
    const text = source();
    if (text?.trim()) return text;
  }
  return walk.isNested && /^\s+$/.test(self.textContent) ? " " : "";
}

/** @param {Element} element */
function builtInName(element) {
  if (element instanceof HTMLInputElement && /^(button|submit|reset)$/.test(element.type)) {
    return element.getAttribute("value") ?? { submit: "Submit", reset: "Reset" }[element.type];
  }
  if (element instanceof HTMLOptionElement || element instanceof HTMLOptGroupElement) return element.label;
  if (element instanceof SVGElement) return element.querySelector(":scope > title")?.textContent;
  return native(element).matches("img, area, input[type=image]") ? native(element).getAttribute("alt") : "";
}

/**
 * @param {Element} element
 * @param {NameWalk} walk
 */
function contentName(element, walk) {
  const parts = renderedChildren(element).map((child) => {
    if (!(child instanceof Element)) return child instanceof Text ? child.data : "";
    const isInline = /^(inline|contents)$/.test(getComputedStyle(child).display) && !native(child).matches("br, img, svg");
    return isInline ? textAlternative(child, walk) : ` ${textAlternative(child, walk)} `;
  });
  return generatedText(element, "::before") + parts.join("") + generatedText(element, "::after");
}

/**
 * Returns a pseudo-element's text, or the alternative after its slash. It drops an icon font's glyphs, which nobody can type.
 * @param {Element} element
 * @param {string} pseudo
 */
function generatedText(element, pseudo) {
  const { content, display } = getComputedStyle(element, pseudo);
  const text = content.match(/(?:^|\/ )"((?:\\.|[^"])*)"$/)?.[1].replace(/\\[\da-f]+ ?|\\(.)/g, (_, escaped) => escaped ?? " ").replace(/\p{Co}/gu, "") ?? "";
  return display === "inline" ? text : display === "none" ? "" : text && ` ${text} `;
}
