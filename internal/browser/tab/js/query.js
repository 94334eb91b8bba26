// Selectors: CSS that also enters open shadow roots, with :has-text("…") and :visible; text=, label= and role=; and >> between them.

/** @typedef {{css: string, texts: string[], visible: boolean, combinator: string}} Compound */

class BadSelector extends Error {}

const ENGINE = /^(text|label|role)=(.*)$/s;
const COMBINATOR = /[ >+~]/;
const HAS_TEXT = /:has-text\(\s*(["'])((?:\\.|(?!\1).)*)\1\s*\)/g;

/**
 * @param {string} selector
 * @param {Element[]} all every element of the page
 */
function query(selector, all = elementsIn()) {
  const [first, ...inner] = splitScopes(selector);
  return inner.reduce((outer, part) => queryPart(part, elementsUnder(outer), true), queryPart(first, all, false));
}

/**
 * Splits a selector at each >>. A text or a label without quotes runs to the end, so it may hold one.
 * @param {string} selector
 */
function splitScopes(selector) {
  if (!selector.includes(">>")) return [selector];
  const parts = [""];
  for (const [token] of selector.matchAll(/"(?:\\.|[^"])*"|'(?:\\.|[^'])*'|\\.|>>|./gs)) {
    if (token === ">>" && !/^\s*(text|label)=[^"']/.test(parts[parts.length - 1])) parts.push("");
    else parts[parts.length - 1] += token;
  }
  if (parts.some((part) => !part.trim())) throw new BadSelector(`${selector} is not a valid selector; write one on each side of >>, as in iframe >> button`);
  return parts.map((part) => part.trim());
}

/** @param {Element[]} outer */
function elementsUnder(outer) {
  /** @type {Set<Element>} */
  const found = new Set();
  for (const element of outer) {
    const { shadowRoot } = native(element);
    if (!found.has(element)) for (const inner of elementsIn(element, shadowRoot ? elementsIn(shadowRoot) : [])) found.add(inner);
  }
  return [...found];
}

/**
 * @param {string} selector without >>
 * @param {Element[]} all the elements to choose from
 * @param {boolean} isScoped set unless those are all of the page
 */
function queryPart(selector, all, isScoped) {
  const [, engine, pattern] = selector.match(ENGINE) ?? [];
  if (engine) return (engine === "text" ? byText : engine === "label" ? byLabel : byRole)(pattern, all);
  try {
    const extended = /:has-text\(|:visible\b/.test(selector);
    if (!extended && !isScoped && !all.some((element) => native(element).shadowRoot)) return [...native(document).querySelectorAll(selector)];
    if (!extended) native(document).documentElement.matches(selector); // throws on invalid CSS
    const chains = splitOutside(selector, /,/).map(parseChain);
    return all.filter((element) => chains.some((chain) => matchesChain(element, chain, chain.length - 1)));
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
    throw new BadSelector(`${selector} is not a valid selector; write CSS, such as button:has-text("Save")`);
  }
}

/**
 * Exact matches come first. If the text is in quotes, only they are returned.
 * @param {string} pattern
 * @param {Element[]} all
 */
function byText(pattern, all) {
  const text = unquote(pattern);
  const found = innermost(all.filter((element) => showsText(element, text)));
  const exact = new Set(found.filter((element) => textOf(element).length === collapseSpace(text).length));
  return [...exact, ...found.filter((element) => text === pattern && !exact.has(element))];
}

/** @param {string} pattern */
function unquote(pattern) {
  return pattern.replace(/^(["'])(.*)\1$/, "$2");
}

/**
 * Splits at a separator, except within quotes, brackets and escapes. A combinator starts the next part.
 * @param {string} selector
 * @param {RegExp} separator
 */
function splitOutside(selector, separator) {
  const parts = [""];
  let depth = 0;
  for (const [token] of selector.matchAll(/"(?:\\.|[^"])*"|'(?:\\.|[^'])*'|\\[\da-f]{1,6} ?|\\.|\s*[>+~,]\s*|\s+|./gis)) {
    if (token === "(" || token === "[") depth++;
    if (token === ")" || token === "]") depth--;
    const bare = token.trim() || " ";
    if (depth > 0 || bare.length > 1 || !separator.test(bare)) parts[parts.length - 1] += token;
    else parts.push(/[>+~]/.test(bare) ? bare : "");
  }
  return parts.filter((part) => part.trim());
}

/**
 * @param {string} selector
 * @returns {Compound[]}
 */
function parseChain(selector) {
  return splitOutside(selector, COMBINATOR).map((part) => {
    const rest = part.replace(HAS_TEXT, "");
    const css = rest.replace(/^[>+~]|:visible\b/g, "") || "*";
    native(document).documentElement.matches(css); // throws on invalid CSS even if no element is tested against it
    return {
      css,
      texts: [...part.matchAll(HAS_TEXT)].map((match) => match[2].replace(/\\(.)/g, "$1")),
      visible: /:visible\b/.test(rest),
      combinator: part.match(/^[>+~]/)?.[0] ?? " ",
    };
  });
}

/**
 * @param {Element} element
 * @param {Compound[]} chain
 * @param {number} at
 * @returns {boolean}
 */
function matchesChain(element, chain, at) {
  const { css, texts, visible, combinator } = chain[at];
  if (!native(element).matches(css) || (visible && !isVisible(element))) return false;
  if (!texts.every((text) => showsText(element, text))) return false;
  if (at === 0) return true;
  /** @type {(from: Element) => Element | null} */
  const back = "+~".includes(combinator) ? (from) => native(from).previousElementSibling : parentOrHost;
  for (let other = back(element); other; other = ">+".includes(combinator) ? null : back(other)) {
    if (matchesChain(other, chain, at - 1)) return true;
  }
  return false;
}
