// Telling a stray text from prose that has the same words, by what surrounds it.

/**
 * Reports whether the text uses the match, as opposed to quoting it or writing about it.
 * @param {string} _match
 * @param {Setting} setting
 */
function isOutsideProse(_match, { before, after, isManual }) {
  const isQuoted = /["'`“‘«]$/.test(before) && /^[.,]?["'`”’»]/.test(after);
  const isExplained =
    /\b(javascript|typescript|python|sql|json|html|bug|fix(e[sd])?|e\.g|such as|for example|instead of|no longer|why|syntax|escap\w+|literal\w*|\w+error)\b/i.test(
      `${before} ${after}`,
    ) || /\b(returns?|returned|prints?|renders?|throws?|string|word|see|seeing|getting|properties of)\s+$/i.test(before);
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
  if (match.startsWith("Invalid"))
    return (
      !boxChain(item.box)
        .slice(0, 3)
        .some(({ element }) => /error|invalid|alert|feedback|help|danger/.test(wordsFor(element))) && !/^[.,:!]\s*\S/.test(after)
    );
  return standsForValue(match, setting) && !isInReferenceTable(item.box);
}

/**
 * Tells "signed by undefined" from "the order is undefined" and "a null pointer", by the words on either side.
 * @param {string} word
 * @param {Setting} setting
 */
function standsForValue(word, { before, after, item }) {
  const BEFORE_TERM =
    /^(is|are|was|were|be|been|being|remains?|stays?|left|as|or|and|not|nor|an?|the|if|than|about|when|values?|type|becomes?|means?|like|non|still|\w+ly)$/i;
  const AFTER_TERM =
    /^(is|are|was|or|if|when|unless|vs|means|behaviou?rs?|variables?|values?|references?|symbols?|terms?|functions?|methods?|propert\w+|index|offset|pointers?|hypothesis|checks?|safety|types?|errors?|bytes?)$/i;
  const previous = before.match(/([A-Za-z]+)\s+$/)?.[1] ?? "",
    next = after.match(/^[\s-]+([A-Za-z]+)/)?.[1] ?? "";
  const followsPreposition = /^(have|of|in|by|for|at|on|from|since|until|to)$/.test(previous);
  const isUsersFigure = /^(is|are|was)$/.test(previous) && /^\s*Your\b/.test(before) && /^(\.?\s*$|\s+\w+s\b)/.test(after);
  const isCodeTalk = /\b(set|sets|defaults?|equals?|initiali[sz]ed|evaluates|resolves)( it)?( to|:)?\s*$|[!=]=\s*$/i.test(before) || /^\s*[!=]=/.test(after);
  if ((BEFORE_TERM.test(previous) && !isUsersFigure) || AFTER_TERM.test(next) || (/^(and|for)$/.test(next) && !followsPreposition) || isCodeTalk) return false;
  const words = `${before} ${after}`.trim().split(/\s+/).length;
  if (word !== "null") return words <= 24;
  // Prose has many more uses for this one, and in some languages it is zero.
  const isInPlaceOfValue = (followsPreposition && !(previous === "to" && next)) || /^(null)?$/.test(previous) || (/^[A-Z]/.test(previous) && !next);
  const isPath = before.endsWith("/") || /^[/(]/.test(after);
  return words <= 8 && isInPlaceOfValue && !isPath && !native(item.box.element).closest(":lang(de), :lang(nb), :lang(no), :lang(et)");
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
  const isTaught =
    /\b(use|using|type|write|add|include|like|format:?|pattern:?)\s+$/i.test(before) ||
    /\b(sets?|inserts?|placeholders?|variables?|templates?|merge|replaced?|tokens?|tags?)\b/i.test(`${before} ${after}`);
  // A user may type a template into a field, and its placeholder may give an example.
  const isTyped = item.isValue && !native(item.box.element).matches("[type=submit], [type=button], select") && (item.text !== match || item.lines.length === 0);
  if (isTaught || isTyped || !isOutsideProse(match, setting) || isInReferenceTable(item.box)) return false;
  // Beside an editor of templates, the page lists what may be typed.
  const fields = [...native(document).querySelectorAll("textarea, [contenteditable]")].slice(0, 20);
  return !fields.some((field) =>
    (field instanceof HTMLTextAreaElement ? field.value : native(field).textContent).includes(match.match(/^\W+/)?.[0].trim() ?? match),
  );
}

/**
 * Files, hosts, events and permissions have dotted names too, so this needs the words or the place of a message.
 * @param {string} match
 * @param {Setting} setting
 */
function isMessageKey(match, { item, before, after, isManual }) {
  const FILE_OR_HOST =
    /^(www|com|org|java|android)\.|\.(com|org|net|dev|app|edu|gov|info|example|test|local|internal|cloud|html?|json|ya?ml|toml|xml|csv|txt|pdf|png|jpe?g|gif|svg|webp|zip|docx?|xlsx?|pptx?|[cm]?[jt]sx?|s?css|vue|java|php|log|conf|lock|spec|bak|env|sql|tar|mp[34]|(?!ok)[a-z]{2})$/i;
  const MESSAGE_END =
    /([._-]|[a-z](?=[A-Z]))(title|subtitle|heading|headline|label|description|placeholder|tooltip|hint|caption|cta|button|btn|intro|greeting|tagline|welcome)$/i;
  const MESSAGE_START =
    /^(common|nav|navigation|menu|buttons?|actions|labels?|messages|errors|validation|footer|header|forms?|i18n|general|pages?|home|homepage)[.:]/i;
  const ACTION_END = /\.(save|submit|cancel|delete|edit|close|back|next|continue|confirm|login|logout|search|send|add|\w*(_|[a-z][A-Z])\w*)$/;
  const { box } = item,
    chain = boxChain(box).slice(0, 3),
    isButtonInput = native(box.element).matches("[type=submit], [type=button]");
  const isTyped = box.element instanceof HTMLInputElement && box.element.value !== "" && !isButtonInput;
  const isData = chain.some(
    ({ tag, element }) =>
      tag === "td" || tag === "dd" || tag === "select" || (element instanceof HTMLLabelElement && element.control?.matches("[type=checkbox], [type=radio]")),
  );
  if (isManual || isTyped || isData || FILE_OR_HOST.test(match) || (before + after).trim().length > 1 || isInReferenceTable(box)) return false;
  const parts = match.split(/[.:]/).length;
  if (parts === 1) return match.split("_").length > 2 && MESSAGE_END.test(match) && chain.some(({ tag }) => /^(button|h1|h2)$/.test(tag));
  const isCaption = isButtonInput || chain.some(({ tag }) => /^(button|label|th|legend)$/.test(tag));
  const namesScreen =
    /(^|\.)(page|form|link|header|footer|nav|menu|section|modal|dialog|table|hero|empty\w*|actions|fields|errors?|messages?|settings|profile|dashboard|checkout|cart|auth|login|signup)(\.|$)/i.test(
      match,
    );
  const isListed = native(box.element).matches("li, li *") && !native(box.element).closest("nav, header, footer");
  const isLongKey = !isListed && (namesScreen || (isCaption && box.tag !== "label") || (box.tag === "p" && ACTION_END.test(match)));
  const isEvent = /(ed|\.(read|write))$/.test(match) || /mono/i.test(box.style.fontFamily);
  return MESSAGE_END.test(match) || MESSAGE_START.test(match) || (!isEvent && (parts > 2 ? isLongKey : isCaption && (namesScreen || ACTION_END.test(match))));
}

/**
 * @param {string} match
 * @param {Setting} setting
 */
function isStrayMarkup(match, setting) {
  const isTaught = /\b(tags?|elements?|entit(y|ies)|markup|attributes?|xss|encoded?|unicode|allowed)\b/i.test(
    `${setting.before} ${setting.after}`.replace(/<[^>]*>/g, ""),
  );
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
