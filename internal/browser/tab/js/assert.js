// The assertions of expect. A miss says what the page has instead.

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

/** Go truncates quotations to this length, so for a longer text only the most similar part is quoted. */
const QUOTE_WIDTH = 100;

/** @param {Assertion} want */
function holds(want) {
  if (!hasTitle(want)) return false;
  if (!want.selector) return !want.text || showsText(native(document).documentElement, want.text) !== Boolean(want.absent);
  const passing = query(want.selector).filter((element) => mismatch(element, want) === "");
  if (want.absent) return passing.length === 0;
  if (want.hidden && passing.some(isVisible)) return false;
  if (isCounted(want)) return passing.length >= (want.count ?? want.min ?? 0) && passing.length <= (want.count ?? want.max ?? Infinity);
  const mustShow = want.text || (want.enabled ?? want.checked ?? want.value ?? want.attr) === undefined;
  return want.hidden || (mustShow ? passing.some(isVisible) : passing.length > 0);
}

/** @param {Assertion} want */
function hasTitle(want) {
  return !want.title || native(document).title.includes(collapseSpace(want.title));
}

/** @param {Assertion} want */
function isCounted(want) {
  return (want.count ?? want.min ?? want.max) !== undefined;
}

/** @param {Assertion} want */
function assertionMiss(want) {
  if (holds(want)) return "";
  if (!hasTitle(want)) return `title is ${quote(native(document).title)}, want it to hold ${quote(want.title ?? "")}`;
  return want.selector ? selectorMiss(want.selector, want) : pageTextMiss(want.text ?? "", Boolean(want.absent));
}

/**
 * @param {string} text
 * @param {boolean} absent
 */
function pageTextMiss(text, absent) {
  if (absent) {
    const [holder] = innermost(elementsIn().filter((element) => showsText(element, text)));
    return `${nameOf(holder)} shows ${quote(textOf(holder))}, want ${quote(text)} absent`;
  }
  const frame = sameOriginFrames().find((candidate) => apiOf(candidate)?.matches(`text=${text}`));
  const instead = frame ? `it is inside a frame; add selector = "${nameOf(frame)} >> body"` : nearestText(text);
  return `the page lacks the text ${quote(text)}${instead && `; ${instead}`}`;
}

/**
 * @param {string} selector
 * @param {Assertion} want
 */
function selectorMiss(selector, want) {
  const matches = query(selector);
  const passing = matches.filter((element) => mismatch(element, want) === "");
  if (want.absent) return `${selector} is present${sampleTexts(passing)}, want it absent`;
  const shown = want.hidden ? passing.filter(isVisible) : [];
  if (shown.length > 0) return `${selector} is visible${sampleTexts(shown)}, want it hidden`;
  if (isCounted(want)) return countMiss(selector, want, matches, passing);
  if (matches.length === 0) return noMatchMiss(selector);
  if (passing.length > 0) return hiddenMiss(selector, passing[0]);
  const text = want.text ?? "";
  const hiddenMatch = text && matches.find((element) => !isVisible(element) && collapseSpace(native(element).textContent).includes(collapseSpace(text)));
  if (hiddenMatch) return hiddenMiss(selector, hiddenMatch);
  const [closest] = sortByScore(matches.slice(0, 200), (element) => similarity(text, textOf(element)) + Number(isVisible(element)));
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
  // Many pages fade a section in when it is scrolled into view.
  if (cause.startsWith("opacity")) native(element).scrollIntoView({ block: "nearest", behavior: "instant" });
  return `${selector} is hidden (${cause})`;
}

/**
 * @param {string} selector
 * @param {Assertion} want
 * @param {Element[]} matches
 * @param {Element[]} passing
 */
function countMiss(selector, want, matches, passing) {
  const { count, min = count ?? 0, max = count ?? Infinity } = want;
  const found = passing.length;
  const bound = count ?? (found < min ? `at least ${min}` : `at most ${max}`);
  const head = `${selector}: found ${found}${want.text ? ` with ${quote(want.text)}` : ""}, want ${bound}`;
  if (matches.length === 0) return [head, describeAlternatives(selector)].filter(Boolean).join("; ");
  const failing = found < min && matches.find((element) => mismatch(element, want));
  return failing ? `${head}; of ${matches.length} matches, one ${mismatch(failing, want)}` : head + sampleTexts(passing);
}

/** @param {Element[]} elements */
function sampleTexts(elements) {
  const texts = elements.slice(0, 50).map(textOf).filter(Boolean);
  return texts.length > 0 ? ` (${listFew(texts.map(quote))})` : "";
}

/**
 * Says how one element differs from the assertion.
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
    const actual = native(element).getAttribute(name);
    const isSet = actual !== null && actual !== "false";
    const hasClass = name === "class" && native(element).classList.contains(String(value));
    if (typeof value === "boolean" ? isSet === value : actual === String(value) || hasClass) continue;
    const wanted = typeof value === "boolean" ? `it ${value ? "set" : "unset"}` : quote(String(value));
    return `has ${actual === null ? `no ${name}` : `${name}=${quote(actual)}`}, want ${wanted}`;
  }
  return "";
}
