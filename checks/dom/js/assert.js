// The assertions of expect. Each function gives "" when its assertion holds, and else what is there instead.

/**
 * @typedef {object} Assertion
 * @property {string} [selector]
 * @property {string} [text]
 * @property {number} [count]
 * @property {number} [min]
 * @property {number} [max]
 * @property {boolean} [absent]
 * @property {boolean} [hidden]
 * @property {boolean} [enabled]
 * @property {boolean} [checked]
 * @property {string} [value]
 * @property {Record<string, string | number | boolean>} [attr]
 * @property {string} [title]
 */

/** Go cuts a quotation to this length, so of a longer text the nearest part is quoted. */
const QUOTE_WIDTH = 100;

/** @param {Assertion} want */
function missOf(want) {
  if (want.title && !native(document).title.includes(squeeze(want.title))) {
    return `title is ${quote(native(document).title)}, want it to hold ${quote(want.title)}`;
  }
  if (want.selector) return selectorMiss(want.selector, want);
  return want.text ? pageTextMiss(want.text, Boolean(want.absent)) : "";
}

/**
 * @param {string} text
 * @param {boolean} absent
 */
function pageTextMiss(text, absent) {
  if (showsText(native(document).documentElement, text) !== absent) return "";
  if (absent) {
    const [holder] = innermost(elementsIn().filter((element) => showsText(element, text)));
    return `${nameOf(holder)} shows ${quote(textOf(holder))}, want ${quote(text)} absent`;
  }
  const instead = nearestText(text);
  return `the page lacks the text ${quote(text)}${instead && `; ${instead}`}`;
}

/**
 * @param {string} selector
 * @param {Assertion} want
 */
function selectorMiss(selector, want) {
  const matches = query(selector);
  const fitting = matches.filter((element) => mismatch(element, want) === "");
  if (want.absent) return fitting.length > 0 ? `${selector} is present${sample(fitting)}, want it absent` : "";
  const shown = want.hidden ? fitting.filter(isVisible) : [];
  if (shown.length > 0) return `${selector} is visible${sample(shown)}, want it hidden`;
  if ((want.count ?? want.min ?? want.max) !== undefined) return countMiss(selector, want, matches, fitting);
  if (want.hidden) return "";
  if (matches.length === 0) return noMatch(selector);
  const mustShow = want.text || (want.enabled ?? want.checked ?? want.value ?? want.attr) === undefined;
  if (mustShow ? fitting.some(isVisible) : fitting.length > 0) return "";
  if (fitting.length > 0) return hiddenMiss(selector, fitting[0]);
  const text = want.text ?? "";
  const concealed = text && matches.find((element) => !isVisible(element) && squeeze(native(element).textContent).includes(squeeze(text)));
  if (concealed) return hiddenMiss(selector, concealed);
  const [closest] = bestFirst(matches.slice(0, 200), (element) => likeness(text, textOf(element)) + Number(isVisible(element)));
  if (text && !isVisible(closest)) return hiddenMiss(selector, closest);
  if (textOf(closest).length > QUOTE_WIDTH && !showsText(closest, text)) {
    return `${selector} lacks the text ${quote(text)}; ${nearestText(text, closest)}`;
  }
  return `${selector} ${mismatch(closest, want)}${matches.length > 1 ? ` (the closest of ${matches.length} matches)` : ""}`;
}

/**
 * @param {string} selector
 * @param {Element} element
 */
function hiddenMiss(selector, element) {
  const cause = whyHidden(element);
  // Pages fade their sections in as a visitor scrolls to them.
  if (cause.startsWith("opacity")) native(element).scrollIntoView({ block: "nearest", behavior: "instant" });
  return `${selector} is hidden (${cause})`;
}

/**
 * @param {string} selector
 * @param {Assertion} want
 * @param {Element[]} matches
 * @param {Element[]} fitting
 */
function countMiss(selector, want, matches, fitting) {
  const { count, min = count ?? 0, max = count ?? Infinity } = want;
  const found = fitting.length;
  if (found >= min && found <= max) return "";
  const bound = count ?? (found < min ? `at least ${min}` : `at most ${max}`);
  const head = `${selector}: found ${found}${want.text ? ` with ${quote(want.text)}` : ""}, want ${bound}`;
  if (matches.length === 0) return [head, whatIsInstead(selector)].filter(Boolean).join("; ");
  const unfit = found < min && matches.find((element) => mismatch(element, want));
  return unfit ? `${head}; of ${matches.length} matches, one ${mismatch(unfit, want)}` : head + sample(fitting);
}

/** @param {Element[]} elements */
function sample(elements) {
  const texts = elements.slice(0, 50).map(textOf).filter(Boolean);
  return texts.length > 0 ? ` (${few(texts.map(quote))})` : "";
}

/**
 * Says how one element differs from what is wanted of it.
 * @param {Element} element
 * @param {Assertion} want
 */
function mismatch(element, want) {
  if (want.text && !showsText(element, want.text)) return `has the text ${quote(textOf(element))}, want ${quote(want.text)}`;
  if (want.enabled !== undefined && isEnabled(element) !== want.enabled) {
    return want.enabled ? "is disabled, want it enabled" : "is enabled, want it disabled";
  }
  if (want.checked !== undefined && isChecked(element) !== want.checked) {
    return want.checked ? "is unchecked, want it checked" : "is checked, want it unchecked";
  }
  if (want.value !== undefined && currentValue(element) !== want.value) {
    if (native(element).matches("[type=password]")) return "holds another password";
    return `has the value ${quote(currentValue(element))}, want ${quote(want.value)}`;
  }
  for (const [name, value] of Object.entries(want.attr ?? {})) {
    if (hasAttribute(element, name, value)) continue;
    const actual = native(element).getAttribute(name);
    const wanted = typeof value === "boolean" ? `it ${value ? "set" : "unset"}` : quote(String(value));
    return `has ${actual === null ? `no ${name}` : `${name}=${quote(actual)}`}, want ${wanted}`;
  }
  return "";
}

/**
 * @param {Element} element
 * @param {string} name
 * @param {string | number | boolean} value
 */
function hasAttribute(element, name, value) {
  const actual = native(element).getAttribute(name);
  if (typeof value === "boolean") return (actual !== null && actual !== "false") === value;
  return actual === String(value) || (name === "class" && native(element).classList.contains(String(value)));
}
