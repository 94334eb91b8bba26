// Text that a program left behind: leaked values, unfilled templates, and markup or bytes shown as text.

/** @typedef {{item: Item, before: string, after: string, isManual: boolean}} Setting what surrounds a match */
/** @typedef {{kind: string, says: string, pattern: RegExp, isStray: (match: string, setting: Setting) => boolean}} StrayText */

/** Nearly all texts have none of this, and need no closer look. */
const MAY_BE_STRAY = /undefined|null|NaN|None|Infinity|Invalid [Dd]ate|[<{[%&\\\uFFFD\u00C2-\u00F4]|missing|\w[._@]\w/;
const HTML_TAGS = "p|div|span|a|b|i|u|em|strong|ul|ol|li|h[1-6]|table|tr|td|small|mark|blockquote|sup|sub|font|button|code";

/** @returns {StrayText[]} */
function strayPatterns() {
  return [
    { kind: "leaked-value", says: "shows", pattern: /\[object [A-Z]\w+\]|Invalid [Dd]ate(?:Time)?(?! ?[a-z])|(?<![A-Za-z_.-])(?:undefined|null|NaN|None|Infinity)(?=(?:px|k?m|ms|h|K|[kMG]B)\b|undefined|NaN|[^A-Za-z_]|$)/g, isStray: isLeakedValue },
    {
      kind: "leaked-value", says: "shows", isStray: isOutsideProse,
      pattern: /#<[A-Z][\w:]+(?::0x| id: )[^>]*>?|<[\w.]+ object at 0x\w+>|<(?:QuerySet \[|bound method |nil>|no value>)|%![a-z]\(\w+[^)]*\)|\b(?:[a-z]+\.)+[A-Z]\w+@[\da-f]{6,8}\b|System\.Collections\.[\w.]+`\d|\bfunction ?\w*\([\w, ]*\) ?\{|\([\w, ]*\) ?=> ?\{/g,
    },
    { kind: "template", says: "shows the unfilled", pattern: /\{\{[^{}]{1,80}\}\}|\{%[^{}]{1,80}%\}|<%=?[^<>]{1,80}%>|[$#%]\{[A-Za-z_][^{}]{0,60}\}|%\(\w+\)[sd]|%(?!\w*(?:DATA|PATH|TEMP|PROFILE|DIR|ROOT|FILES)%)[A-Z_]{4,}%(?!\\)|\[\[ ?[a-z]+[_.][\w.]+ ?\]\]|(?<![\w/\\{=^])\{(?:[a-z_][\w.]{2,40}|\d)\}(?![/}])|(?<=^|\s)%(?:\d\$)?[sd](?=[\s.,!]|$)/g, isStray: isPlaceholder },
    { kind: "template", says: "shows the message key", pattern: /[Tt]ranslation missing: [\w.]+|\[missing "[\w.]+" translation\]|\?\?\?[\w.]+\?\?\?/g, isStray: isOutsideProse },
    { kind: "template", says: "shows the message key", pattern: /(?<=^\s*)(?:[a-z]+:)?[A-Za-z][A-Za-z\d-]+(?:[._][A-Za-z][A-Za-z\d-]+)+(?=\s*$)/g, isStray: isMessageKey },
    { kind: "garbled", says: "shows the markup", pattern: new RegExp(`</(?:${HTML_TAGS})>|<br ?/?>|<(?:${HTML_TAGS}|img) [a-z]+=["']`, "g"), isStray: isStrayMarkup },
    { kind: "garbled", says: "shows the escape", pattern: /&(?:amp|lt|gt|quot|apos|nbsp|[lr][sd]quo|[mn]dash|hellip|copy|reg|trade|euro|pound|middot|bull|times|[lr]aquo|[lr]arr|[a-z](?:acute|grave|uml|tilde|cedil)|#\d{2,5}|#x[\da-fA-F]{2,4});|\\u[\da-f]{4}|(?<=[a-z.!?,] ?)(?:\\r)?(?:\\n)+(?=[A-Z][a-z])/g, isStray: isStrayMarkup },
    { kind: "garbled", says: "has the wrong encoding, as in", pattern: /\uFFFD|(?:[\u00C2-\u00F4][\u0080-\u00BF\u0152-\u0192\u02C6\u02DC\u2013-\u203A\u20AC\u2122]{1,3})+/g, isStray: isMisdecoded },
  ];
}

/**
 * @param {Survey} page
 * @returns {Generator<Sighting>}
 */
function* strayTexts(page) {
  const suspects = [...page.texts, ...page.placeholders].filter(({ text, box }) => MAY_BE_STRAY.test(text) && !box.isMoving && (box.tag !== "textarea" || text.length < 16));
  if (suspects.length === 0) return;
  const patterns = strayPatterns();
  // A page with much code writes about such texts.
  const isManual = page.boxes.reduce((sum, { tag }) => sum + (tag === "pre" ? 4 : /^(code|tt|samp)$/.test(tag) ? 1 : 0), 0) >= 6;
  let budget = 2000;
  for (const item of suspects) {
    for (const { kind, says, pattern, isStray } of patterns) {
      if (item.text.search(pattern) < 0 || isCode(item.box) || areaOf(intersection(item.rect, item.reach)) === 0) continue;
      if (--budget < 0) return;
      const [outerBefore, outerAfter] = textAround(item);
      const match = [...item.text.slice(0, 5000).matchAll(pattern)].slice(0, 20).find(({ 0: found, index }) => {
        return isStray(found, { item, isManual, before: (outerBefore + item.text.slice(0, index)).slice(-200), after: (item.text.slice(index + found.length) + outerAfter).slice(0, 200) });
      });
      if (!match) continue;
      const sentence = collapseSpace(outerBefore + item.text + outerAfter);
      yield { kind, elements: [], describe: () => ({ subject: sourceName(item.box.element) + (sentence === match[0] ? "" : ` ${quote(sentence)}`), fault: `${says} ${quote(match[0])}` }) };
      break;
    }
  }
}

/** @param {Box} box */
function isCode(box) {
  const isMonospace = (/** @type {Box} */ at) => /mono|courier|consol|menlo/i.test(at.style.fontFamily);
  const chain = boxChain(box);
  // A figure in a typewriter font is no code, and neither is a whole page in one.
  if (isMonospace(box) && (box.style.whiteSpace.startsWith("pre") || (fillOf(box)[3] > 0 && box.parent && !isMonospace(box.parent)))) return true;
  return chain.some(({ tag, element }, depth) => {
    const isEditor = element instanceof HTMLElement && native(element).isContentEditable;
    return isEditor || /^(code|pre|kbd|samp|tt|var|xmp)$/.test(tag) || (depth < 4 && /(^|[\s_-])(code|hljs|syntax|literal|token|json|diff|console|terminal|logs?|snippet|codemirror|monaco|null|nil)($|[\s_-])|language-/.test(wordsFor(element).replace(/(promo|zip|postal|discount|coupon|country)[-_]code/g, "")));
  });
}

/**
 * Returns the text before and after a text in its line of prose.
 * @param {Item} item
 */
function textAround({ box, text, isValue }) {
  const block = blockOf(box);
  const whole = isValue || block.end - block.index > 60 ? text : renderedChildren(block.element).map((child) => {
    return child instanceof Text ? child.data : child instanceof Element && getComputedStyle(child).display === "inline" ? native(child).textContent : child instanceof Element ? "\n.\n" : "";
  }).join("");
  const at = whole.indexOf(text);
  return at < 0 ? ["", ""] : [whole.slice(0, at).split("\n.\n").pop() ?? "", whole.slice(at + text.length).split("\n.\n")[0]];
}

/**
 * Reports whether the text uses the match, as opposed to quoting it or writing about it.
 * @param {string} _match
 * @param {Setting} setting
 */
function isOutsideProse(_match, { before, after, isManual }) {
  const isQuoted = /["'`“‘«]$/.test(before) && /^[.,]?["'`”’»]/.test(after);
  const isExplained = /\b(javascript|typescript|python|sql|json|html|bug|fix(e[sd])?|e\.g|such as|for example|instead of|no longer|why|syntax|escap\w+|literal\w*|\w+error)\b/i.test(`${before} ${after}`) ||
    /\b(returns?|returned|prints?|renders?|throws?|string|word|see|seeing|getting|properties of)\s+$/i.test(before);
  return !isManual && !isQuoted && !isExplained;
}

/**
 * @param {string} match
 * @param {Setting} setting
 */
function isLeakedValue(match, setting) {
  const { before, after, item, isManual } = setting;
  const isFigure = /[$€£¥₹]\s?-?$/.test(before) || /^(\s?[%€]|px|undefined|NaN|[ /:.-](undefined|NaN|null)\b)/.test(after);
  if (isFigure && !(isManual && match === "null")) return isOutsideProse(match, { ...setting, isManual: isManual && (before + after).length > 40 });
  if (!isOutsideProse(match, setting) || match === "Infinity") return false;
  const isGreeting = /\b(hello|hi|hey|welcome|welcome back|dear|morning|afternoon|evening|in as),?\s+$/i.test(before);
  if (isGreeting || match === "None") return isGreeting;
  if (match.startsWith("[")) return true;
  if (match.startsWith("Invalid")) return !boxChain(item.box).slice(0, 3).some(({ element }) => /error|invalid|alert|feedback|help|danger/.test(wordsFor(element))) && !/^[.,:!]\s*\S/.test(after);
  const previous = before.match(/([A-Za-z]+)\s+$/)?.[1] ?? "", next = after.match(/^[\s-]+([A-Za-z]+)/)?.[1] ?? "";
  const isVerb = /^(is|are|was|were)$/.test(previous);
  if (/^(be|been|being|remains?|stays?|left|as|or|and|not|nor|an?|the|if|than|about|when|values?|type|becomes?|means?|like|non|still|\w+ly)$/i.test(previous) || (isVerb && !(/^\s*Your\b/.test(before) && /^(\.?\s*$|\s+\w+s\b)/.test(after)))) return false;
  if (/^(is|are|was|or|and|if|when|for|unless|vs|means|behaviou?rs?|variables?|values?|references?|symbols?|terms?|functions?|methods?|propert\w+|index|offset|pointers?|hypothesis|checks?|safety|types?|results?|errors?|bytes?)$/i.test(next) && !(next === "results" && match !== "null")) return false;
  if (/^\/|^\(/.test(after) && match === "null" || /\/$/.test(before) && match === "null" || /^\s*[!=]=|[!=]=\s*$/.test(after + "\n" + before)) return false;
  const words = `${before} ${after}`.trim().split(/\s+/).length;
  // Prose has many uses for "null", and in German it is zero.
  const isInPlaceOfValue = /^(have|of|in|by|for|at|on|from|since|until|null|)$/.test(previous) || (/^(to|[A-Z]\w*)$/.test(previous) && !next);
  if (match === "null" && (words > 8 || !isInPlaceOfValue || native(item.box.element).closest(":lang(de), :lang(nb), :lang(no), :lang(et)"))) return false;
  return words <= 24 && !isInReferenceTable(item.box) && !/default:?\s*$/i.test(before);
}

/**
 * A table of options or types lists such values on purpose.
 * @param {Box} box
 */
function isInReferenceTable(box) {
  const heading = native(box.element).closest("table")?.rows[0]?.textContent ?? "";
  return /default|nullable|returns|typeof|parameter|syntax|placeholder|entity|expression|\bkey\b/i.test(heading);
}

/**
 * @param {string} match
 * @param {Setting} setting
 */
function isPlaceholder(match, setting) {
  const { before, after, item } = setting;
  const isTaught = /\b(use|using|type|write|add|include|like|format:?|pattern:?)\s+$/i.test(before) || /\b(sets?|inserts?|placeholders?|variables?|templates?|merge|replaced?|tokens?|tags?)\b/i.test(`${before} ${after}`);
  // A user may type a template into a field, and its placeholder may give an example.
  const isTyped = item.isValue && !native(item.box.element).matches("[type=submit], [type=button], select") && (item.text !== match || item.lines.length === 0);
  if (isTaught || isTyped || !isOutsideProse(match, setting) || isInReferenceTable(item.box)) return false;
  // Beside an editor of templates, the page lists what may be typed.
  const fields = [...native(document).querySelectorAll("textarea, [contenteditable]")].slice(0, 20);
  return !fields.some((field) => (field instanceof HTMLTextAreaElement ? field.value : native(field).textContent).includes(match.match(/^\W+/)?.[0].trim() ?? match));
}

/**
 * Files, hosts, events and permissions have dotted names too, so this needs the words or the place of a message.
 * @param {string} match
 * @param {Setting} setting
 */
function isMessageKey(match, { item, before, after, isManual }) {
  const FILE_OR_HOST = /^(www|com|org|java|android)\.|\.(com|org|net|dev|app|edu|gov|info|example|test|local|internal|cloud|html?|json|ya?ml|toml|xml|csv|txt|pdf|png|jpe?g|gif|svg|webp|zip|docx?|xlsx?|pptx?|[cm]?[jt]sx?|s?css|vue|java|php|log|conf|lock|sql|tar|mp[34]|(?!ok)[a-z]{2})$/i;
  const MESSAGE_END = /([._-]|[a-z](?=[A-Z]))(title|subtitle|heading|headline|label|description|placeholder|tooltip|hint|caption|cta|button|btn|intro|greeting|tagline|welcome)$/i;
  const MESSAGE_START = /^(common|nav|navigation|menu|buttons?|actions|labels?|messages|errors|validation|footer|header|forms?|i18n|general|pages?|home|homepage)[.:]/i;
  const ACTION_END = /\.(save|submit|cancel|delete|edit|close|back|next|continue|confirm|login|logout|search|send|add|\w*(_|[a-z][A-Z])\w*)$/;
  const { box } = item, chain = boxChain(box).slice(0, 3), isButtonInput = native(box.element).matches("[type=submit], [type=button]");
  const isTyped = box.element instanceof HTMLInputElement && box.element.value !== "" && !isButtonInput;
  const isData = chain.some(({ tag, element }) => tag === "td" || tag === "dd" || tag === "select" || (element instanceof HTMLLabelElement && element.control?.matches("[type=checkbox], [type=radio]")));
  if (isManual || isTyped || isData || FILE_OR_HOST.test(match) || (before + after).trim().length > 1 || isInReferenceTable(box)) return false;
  const parts = match.split(/[.:]/).length;
  if (parts === 1) return match.split("_").length > 2 && MESSAGE_END.test(match) && chain.some(({ tag }) => /^(button|h1|h2)$/.test(tag));
  const isCaption = isButtonInput || chain.some(({ tag }) => /^(button|label|th|legend)$/.test(tag));
  const namesScreen = /(^|\.)(page|form|link|header|footer|nav|menu|section|modal|dialog|table|hero|empty\w*|actions|fields|errors?|messages?|settings|profile|dashboard|checkout|cart|auth|login|signup)(\.|$)/i.test(match);
  const isEvent = /(ed|\.(read|write))$/.test(match) || /mono/i.test(box.style.fontFamily);
  return MESSAGE_END.test(match) || MESSAGE_START.test(match) || (!isEvent && (parts > 2 ? namesScreen || (isCaption && box.tag !== "label") : isCaption && ACTION_END.test(match)));
}

/**
 * @param {string} match
 * @param {Setting} setting
 */
function isStrayMarkup(match, setting) {
  const isTaught = /\b(tags?|elements?|entit(y|ies)|markup|attributes?|xss|encoded?|unicode|allowed)\b/i.test(`${setting.before} ${setting.after}`.replace(/<[^>]*>/g, ""));
  // One tag by itself names that tag.
  const isShownAsTag = match.startsWith("<") && (setting.item.isValue || /^\s*<[^<>]*>\s*$/.test(setting.before + match + setting.after));
  const isRichText = !setting.isManual && /^\s*<(p|div|ul|h\d)\b[^>]*>.{20,}<\/\w+>\s*$/s.test(setting.item.text);
  return !isShownAsTag && (isRichText || (!isTaught && isOutsideProse(match, setting))) && !isInReferenceTable(setting.item.box);
}

/**
 * Reports whether the characters are the bytes of UTF-8 read as Windows-1252.
 * @param {string} match
 * @param {Setting} setting
 */
function isMisdecoded(match, setting) {
  const { before, after } = setting;
  if (/\b(encod\w+|mojibake|utf-?8|unicode|replacement)\b/i.test(`${before} ${after}`)) return false;
  if (match === "\uFFFD") return /\p{L}$/u.test(before) || /^[\p{L}\d]/u.test(after);
  const high = new TextDecoder("windows-1252").decode(Uint8Array.from({ length: 128 }, (_, i) => 128 + i));
  const decoded = new TextDecoder().decode(Uint8Array.from([...match], (character) => 128 + high.indexOf(character)));
  if (decoded.includes("\uFFFD") || [...match].some((character) => !high.includes(character))) return false;
  // A real word may end in such a letter, before a quotation mark or a fixed space.
  const endsWord = /\p{L}$/u.test(before) && /^.[\u00A0’”»…–—®™²³]+$/.test(match) && !/\p{Ll}[ÂÃ]$/u.test(before + match[0]);
  return !endsWord && (/^[ÂÃâð]/.test(match) || match.length >= 4 || (/^[ÄÅ]/.test(match) && /\p{Ll}$/u.test(before)));
}
