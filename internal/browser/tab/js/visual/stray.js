// Text that a program left behind: leaked values, unfilled templates, and markup or bytes shown as text.

/** @typedef {{item: Item, before: string, after: string, isManual: boolean}} Setting what surrounds a match */
/** @typedef {{kind: string, says: string, pattern: RegExp, isStray: (match: string, setting: Setting) => boolean}} StrayText */

/** How much of one text is read. */
const MAX_STRAY_TEXT = 5000;
/** Nearly all texts have none of this, and need no closer look. */
const MAY_BE_STRAY = /undefined|null|NaN|None|Infinity|Invalid [Dd]ate|[<{[%&\\\uFFFD\u00C2-\u00F4]|missing| :[a-z]|\w[._@]\w/;

/** @returns {StrayText[]} */
function strayPatterns() {
  /** @param {RegExp[]} patterns */
  const anyOf = (...patterns) => new RegExp(patterns.map(({ source }) => source).join("|"), "g");
  const nothings = anyOf(
    /\[object [A-Z]\w+\]|Invalid [Dd]ate(?:Time)?(?! ?[a-z])/,
    /(?<![A-Za-z_.-])(?:undefined|null|NaN|None|Infinity)(?=(?:px|k?m|ms|h|K|[kMG]B)\b|undefined|NaN|[^A-Za-z_]|$)/,
  );
  const objects = anyOf(
    /#<[A-Z][\w:]+(?::0x| id: )[^>]*>?/, // Ruby
    /<[\w.]+ object at 0x\w+>|<(?:QuerySet \[|bound method )/, // Python
    /<nil>|<no value>|%![a-z]\(\w+[^)]*\)/, // Go
    /\b(?:[a-z]+\.)+[A-Z]\w+@[\da-f]{6,8}\b|System\.Collections\.[\w.]+`\d/, // Java and .NET
    /\bfunction ?\w*\([\w, ]*\) ?\{|\([\w, ]*\) ?=> ?\{/,
  );
  const placeholders = anyOf(
    /\{\{[^{}]{1,80}\}\}|\{%[^{}]{1,80}%\}|<%=?[^<>]{1,80}%>|[$#%]\{[A-Za-z_][^{}]{0,60}\}|\[\[ ?[a-z]+[_.][\w.]+ ?\]\]/,
    /%(?!\w*(?:DATA|PATH|TEMP|PROFILE|DIR|ROOT|FILES)%)[A-Z_]{4,}%(?!\\)/, // but no variable of Windows
    /(?<![\w/\\{=^])\{(?:[a-z_][\w.]{2,40}|\d)\}(?![/}])/, // but no part of a route or a formula
    /%\(\w+\)[sd]|(?<=^|\s)(?:%(?:\d\$)?[sd]|:(?:attribute|name|count|min|max))(?=[\s.,!]|$)/,
  );
  const missingMessages = anyOf(/[Tt]ranslation missing: [\w.]+|\[missing "[\w.]+" translation\]|\?\?\?[\w.]+\?\?\?/);
  const keys = anyOf(/^\s*(?:[a-z]+:)?[A-Za-z][A-Za-z\d-]+(?:[._][A-Za-z][A-Za-z\d-]+)+\s*$/);
  const names = "p|div|span|a|b|i|u|em|strong|ul|ol|li|h[1-6]|table|tr|td|small|mark|blockquote|sup|sub|font|button|code|img";
  const tags = new RegExp(`</(?:${names})>|<br ?/?>|<(?:${names}) [a-z]+=["']`, "g");
  const escapes = anyOf(
    /&(?:amp|lt|gt|quot|apos|nbsp|[lr][sda]quo|[mn]dash|hellip|copy|reg|trade|euro|pound|middot|bull|times|[lr]arr);/,
    /&(?:[a-z](?:acute|grave|uml|tilde|cedil)|#\d{2,5}|#x[\da-fA-F]{2,4});/,
    /\\u[\da-f]{4}|(?<=[a-z.!?,] ?)(?:\\r)?(?:\\n)+(?=[A-Z][a-z])/,
  );
  const bytes = anyOf(/\uFFFD|(?:[\u00C2-\u00F4][\u0080-\u00BF\u0152-\u0192\u02C6\u02DC\u2013-\u203A\u20AC\u2122]{1,3})+/);
  return [
    { kind: "leaked-value", says: "shows", pattern: nothings, isStray: isLeakedValue },
    { kind: "leaked-value", says: "shows", pattern: objects, isStray: isOutsideProse },
    { kind: "template", says: "shows the unfilled", pattern: placeholders, isStray: isPlaceholder },
    { kind: "template", says: "shows", pattern: missingMessages, isStray: isOutsideProse },
    { kind: "template", says: "shows the message key", pattern: keys, isStray: isMessageKey },
    { kind: "garbled", says: "shows the markup", pattern: tags, isStray: isStrayMarkup },
    { kind: "garbled", says: "shows the escape", pattern: escapes, isStray: isStrayMarkup },
    { kind: "garbled", says: "has the wrong encoding, as in", pattern: bytes, isStray: isMisdecoded },
  ];
}

/**
 * @param {Survey} page
 * @returns {Generator<Sighting>}
 */
function* strayTexts(page) {
  const suspects = [...page.texts, ...page.placeholders].filter(
    ({ text, box }) => MAY_BE_STRAY.test(text) && !box.isMoving && (box.tag !== "textarea" || text.length < 16),
  );
  if (suspects.length === 0) return;
  const patterns = strayPatterns();
  // A page with much code writes about such texts.
  const isManual = page.boxes.reduce((sum, { tag }) => sum + (tag === "pre" ? 4 : /^(code|tt|samp)$/.test(tag) ? 1 : 0), 0) >= 6;
  let budget = 2000;
  for (const item of suspects) {
    const likely = patterns.filter(({ pattern }) => item.text.slice(0, MAX_STRAY_TEXT).search(pattern) >= 0);
    if (likely.length === 0 || isCode(item.box) || areaOf(intersection(item.rect, item.reach)) === 0) continue;
    if (--budget < 0) return;
    const sighting = strayIn(item, likely, isManual);
    if (sighting) yield sighting;
  }
}

/**
 * @param {Item} item
 * @param {StrayText[]} patterns
 * @param {boolean} isManual
 * @returns {Sighting | undefined}
 */
function strayIn(item, patterns, isManual) {
  const { text, box } = item,
    [outerBefore, outerAfter] = textAround(item);
  for (const { kind, says, pattern, isStray } of patterns) {
    for (const { 0: spaced, index } of [...text.slice(0, MAX_STRAY_TEXT).matchAll(pattern)].slice(0, 20)) {
      const before = (outerBefore + text.slice(0, index)).slice(-200),
        after = (text.slice(index + spaced.length) + outerAfter).slice(0, 200);
      const match = spaced.replace(/^[ \n\t]+|[ \n\t]+$/g, "");
      if (!isStray(match, { item, isManual, before, after })) continue;
      const sentence = collapseSpace(outerBefore + text + outerAfter),
        context = sentence === match ? "" : ` ${quote(sentence)}`;
      return { kind, elements: [], describe: () => ({ subject: sourceName(box.element) + context, fault: `${says} ${quote(match)}` }) };
    }
  }
}

/** @param {Box} box */
function isCode(box) {
  const CODE_WORDS = /(^|[\s_-])(code|hljs|syntax|literal|token|json|diff|console|terminal|logs?|snippet|codemirror|monaco|null|nil)($|[\s_-])|language-/;
  const isMonospace = (/** @type {Box} */ at) => /mono|courier|consol|menlo/i.test(at.style.fontFamily);
  // A figure in a typewriter font is no code, and neither is a whole page in one.
  const isSetApart = box.style.whiteSpace.startsWith("pre") || (fillOf(box)[3] > 0 && box.parent && !isMonospace(box.parent));
  if (isSetApart && isMonospace(box)) return true;
  return boxChain(box).some(({ tag, element }, depth) => {
    if (/^(code|pre|kbd|samp|tt|var|xmp)$/.test(tag) || (element instanceof HTMLElement && native(element).isContentEditable)) return true;
    return depth < 4 && CODE_WORDS.test(wordsFor(element).replace(/(promo|zip|postal|discount|coupon|country)[-_]code/g, ""));
  });
}

/**
 * Returns the text before and after a text in its line of prose.
 * @param {Item} item
 */
function textAround({ box, text, isValue }) {
  const block = blockOf(box);
  const BREAK = "\n.\n";
  /** @param {Node} child */
  const proseOf = (child) => {
    if (child instanceof Element) return getComputedStyle(child).display === "inline" ? native(child).textContent : BREAK;
    return child instanceof Text ? child.data : "";
  };
  const whole = isValue || block.end - block.index > 60 ? text : renderedChildren(block.element).map(proseOf).join("");
  const at = whole.indexOf(text);
  return at < 0 ? ["", ""] : [whole.slice(0, at).split(BREAK).pop() ?? "", whole.slice(at + text.length).split(BREAK)[0]];
}
