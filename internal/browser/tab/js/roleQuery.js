// The selectors role=button[name="Save"] and label=Email, and what to suggest when they match nothing.

const ROLE_FILTER = /\[\s*(\w+)\s*(?:([*^$]?=)\s*("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[^\]"'/]+?)\s*(?:(?<=["']\s*)(i)\s*)?)?\]/gy;

/** @type {Record<string, (element: Element) => string>} what a role selector can ask for in brackets */
const ROLE_PROPERTIES = {
  name: accessibleName,
  level: (element) => native(element).getAttribute("aria-level") ?? native(element).localName.match(/^h(\d)$/)?.[1] ?? "",
  checked: (element) => String(isChecked(element)),
  disabled: (element) => String(!isEnabled(element)),
  selected: (element) => String(native(element).matches("option:checked, [aria-selected=true]")),
  expanded: (element) => native(element).getAttribute("aria-expanded") ?? "",
  pressed: (element) => native(element).getAttribute("aria-pressed") ?? "false",
};

/** @typedef {{property: string, value: string, accepts: (element: Element) => boolean}} RoleFilter */

/**
 * @param {string} pattern what follows role=
 * @returns {{role: string, filters: RoleFilter[]}}
 */
function parseRole(pattern) {
  const [, given, brackets] = pattern.trim().match(/^([\w-]*)\s*(.*)$/s) ?? [];
  const role = canonicalRole(given.toLowerCase());
  if (!knownRoles().includes(role)) {
    throw new BadSelector(`role=${pattern}: no role is called ${quote(given)}; nearest: ${sortByScore(knownRoles(), (known) => similarity(role, known))[0]}`);
  }
  const found = [...brackets.matchAll(ROLE_FILTER)];
  if (found.map(([text]) => text).join("") !== brackets || found.some(([, property]) => !Object.hasOwn(ROLE_PROPERTIES, property))) {
    throw new BadSelector(`role=${pattern} is not a valid selector; write role=${role}[name="Save"], with any of ${Object.keys(ROLE_PROPERTIES).join(", ")}`);
  }
  return { role, filters: found.map(roleFilter) };
}

/**
 * @param {string[]} match of ROLE_FILTER
 * @returns {RoleFilter}
 */
function roleFilter([, property, operator, written = "true", ignoresCase]) {
  const value = collapseSpace(/^["']/.test(written) ? written.slice(1, -1).replace(/\\(.)/g, "$1") : written);
  /** @type {(actual: string, wanted: string) => boolean} */
  const compare = (actual, wanted) => ({ "*=": actual.includes(wanted), "^=": actual.startsWith(wanted), "$=": actual.endsWith(wanted) })[operator] ?? actual === wanted;
  /** @param {Element} element */
  const accepts = (element) => {
    const actual = ROLE_PROPERTIES[property](element);
    // showsText knows the case that CSS gives a name.
    return compare(actual, value) || (compare(actual.toLowerCase(), value.toLowerCase()) && (Boolean(ignoresCase) || showsText(element, value)));
  };
  return { property, value, accepts };
}

/**
 * @param {string} pattern
 * @param {Element[]} all
 */
function byRole(pattern, all, withUnannounced = false) {
  const { role, filters } = parseRole(pattern);
  return all.filter((element) => hasRole(element, role) && filters.every(({ accepts }) => accepts(element)) && (withUnannounced || !whyUnannounced(element)));
}

/** @param {Element[]} all */
function labelled(all) {
  const candidates = all.filter((element) => native(element).matches("input, select, textarea, button, meter, output, progress, [aria-label], [aria-labelledby]") || native(element).localName.includes("-"));
  return candidates.flatMap((element) => labelsOf(element).map((label) => ({ element, label })));
}

/**
 * Fields come first, then the closest labels. If the text is in quotes, only exact matches are returned.
 * @param {string} pattern
 * @param {Element[]} all
 */
function byLabel(pattern, all) {
  const text = collapseSpace(unquote(pattern));
  const found = labelled(all).filter(({ element, label }) => {
    const isShown = label.includes(text) || (label.toLowerCase().includes(text.toLowerCase()) && labelElements(element).some((shown) => showsText(shown, text)));
    return isShown && (unquote(pattern) === pattern || label.length === text.length);
  });
  /** @param {{element: Element, label: string}} match */
  const score = ({ element, label }) => Number(label.length === text.length) * 2 + Number(labelElements(element).length > 0 || native(element).matches(":read-write")) + 1 / label.length;
  return [...new Set(sortByScore(found, score).map(({ element }) => element))];
}

/** @param {Element} element */
function roleSelector(element) {
  const name = accessibleName(element);
  return `role=${roleOf(element)}${name && `[name=${quote(name)}]`}`;
}

/**
 * @param {string} pattern
 * @param {Element[]} all
 */
function nearestRole(pattern, all) {
  const [hidden] = byRole(pattern, all, true);
  if (hidden) return `${nameOf(hidden)} would match, but is hidden (${whyUnannounced(hidden)})`;
  const { role, filters } = parseRole(pattern);
  const name = filters.find(({ property }) => property === "name");
  const sameRole = byRole(role, all).slice(0, 500);
  const named = sameRole.find((element) => name?.accepts(element) ?? true);
  const failed = named && filters.find(({ accepts }) => !accepts(named));
  if (named && failed) return `${roleSelector(named)} has ${failed.property}=${ROLE_PROPERTIES[failed.property](named) || "nothing"}`;
  const others = all.filter((element) => native(element).matches("a, button, input, select, textarea, h1, h2, h3, [role]") && roleOf(element)).slice(0, 2000);
  /** @param {Element} element */
  const score = (element) => closeness(name?.value ?? "", accessibleName(element)) - (hasRole(element, role) ? 0 : 0.2);
  const nearest = name ? sortByScore([...new Set([...sameRole, ...others])], score, 0.4).filter((element) => !whyUnannounced(element)) : [];
  if (nearest.length > 0) return `nearest: ${listFew(nearest.slice(0, 3).map(roleSelector))}`;
  const [holder] = name ? byText(name.value, all) : [];
  if (holder) return `${nameOf(holder)} shows that text, but is no ${role} of that name`;
  return sameRole.length > 0 ? `there is ${listFew(sameRole.map(roleSelector))}` : `nothing has the role ${role}`;
}

/**
 * @param {string} pattern
 * @param {Element[]} all
 */
function nearestLabel(pattern, all) {
  const text = collapseSpace(unquote(pattern));
  const loose = all.find((element) => element instanceof HTMLLabelElement && !element.control && showsText(element, text));
  if (loose) return `the label ${quote(textOf(loose))} belongs to no field; give it a for attribute that names one`;
  const options = [
    ...labelled(all).map(({ label }) => ({ text: label, selector: `label=${quote(label)}` })),
    ...all.flatMap((element) => native(element).getAttribute("placeholder") ?? []).map((hint) => ({ text: hint, selector: `[placeholder=${quote(hint)}]` })),
  ];
  /** @param {number} minScore */
  const selectors = (minScore) => sortByScore(options, (option) => closeness(text, option.text), minScore).map(({ selector }) => selector);
  const nearest = selectors(0.4).slice(0, 3);
  if (nearest.length > 0) return `nearest: ${listFew(nearest)}`;
  return options.length > 0 ? `there is ${listFew(selectors(0))}` : "nothing has a label";
}
