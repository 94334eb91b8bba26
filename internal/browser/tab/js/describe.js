// Describing elements and text in messages.

/**
 * Marks text as a quotation. Go masks its secrets, and only then truncates it and adds the quotes.
 * @param {string} text
 */
function quote(text) {
  return `\u0002${text.slice(0, 4000).replaceAll("\u0003", "")}\u0003`;
}

/**
 * Joins the first few of a list, and counts the rest.
 * @param {string[]} items
 */
function listFew(items, limit = 3) {
  const distinct = [...new Set(items)];
  const rest = distinct.length > limit ? ` and ${distinct.length - limit} more` : "";
  return distinct.slice(0, limit).join(", ") + rest;
}

/**
 * @param {string} name
 * @param {string} value
 */
function attributeSelector(name, value) {
  return `[${name}=${/^[a-z_][\w-]*$/i.test(value) ? value : JSON.stringify(value)}]`;
}

/**
 * Lists selectors for an element, the most descriptive first. It skips generated ids, which change between renders.
 * @param {Element} element
 */
function selectorsOf(element) {
  const tag = CSS.escape(native(element).localName);
  const names = [];
  const id = native(element).getAttribute("id");
  if (id && !/[:«]|_[rR]_/.test(id)) names.push(`${tag}#${CSS.escape(id)}`);
  for (const name of ["data-testid", "name", "aria-label", "href", "action", "placeholder", "role"]) {
    const value = native(element).getAttribute(name);
    if (value && value.length <= 60 && !/^(#!?$|javascript:)/.test(value)) names.push(tag + attributeSelector(name, value));
  }
  const classes = [...native(element).classList].filter((name) => /^[a-z_][\w-]*$/i.test(name));
  if (classes.length > 0) names.push(`${tag}.${classes.slice(0, 2).join(".")}`);
  if (native(element).hasAttribute("type")) names.push(tag + attributeSelector("type", native(element).getAttribute("type") ?? ""));
  return [...names, tag];
}

/** @param {Element} element */
function nameOf(element) {
  return selectorsOf(element)[0];
}

/**
 * Returns a selector that matches only this element.
 * @param {Element} element
 * @param {Element[]} all every element of the page
 * @returns {string}
 */
function uniqueSelector(element, all) {
  const names = selectorsOf(element);
  const text = native(element).matches("a, button, summary, [role]") ? textOf(element) : "";
  const value = native(element).getAttribute("value");
  if (value && native(element).matches("[type=radio], [type=checkbox]")) names.splice(1, 0, names[0] + attributeSelector("value", value));
  if (text && text.length <= 40) {
    const firstWeak = names.findIndex((name) => !/#|\[(data-testid|name|aria-label|href)=/.test(name));
    names.splice(firstWeak, 0, `${CSS.escape(native(element).localName)}:has-text(${JSON.stringify(text)})`);
  }
  const unique = names.find((name) => queryOnce(name, all).length === 1);
  const parent = parentOrHost(element);
  if (unique || !parent) return unique ?? "html";
  const sameTag = [...native(native(element).parentNode ?? parent).childNodes].filter((other) => native(other).nodeName === native(element).nodeName);
  const position = sameTag.length > 1 ? `:nth-of-type(${sameTag.indexOf(element) + 1})` : "";
  return `${uniqueSelector(parent, all)} > ${CSS.escape(native(element).localName)}${position}`;
}

/**
 * Returns the share of letter pairs that two texts have in common, from 0 to 1 (the Dice coefficient).
 * @param {string} a
 * @param {string} b
 */
function similarity(a, b) {
  const [first, second] = [a, b].map((text) => new Set([...` ${text.toLowerCase()} `.matchAll(/(?=(..))/g)].map((pair) => pair[1])));
  return (2 * [...first].filter((pair) => second.has(pair)).length) / (first.size + second.size);
}

/**
 * @param {string} wanted
 * @param {string} text
 */
function closeness(wanted, text) {
  return text.toLowerCase().includes(wanted.toLowerCase()) ? 1 : similarity(wanted, text);
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} score
 */
function sortByScore(items, score, minScore = 0) {
  const scored = items.map((item) => ({ item, score: score(item) })).filter((entry) => entry.score >= minScore);
  return scored.sort((a, b) => b.score - a.score).map((entry) => entry.item);
}

/**
 * Describes a selector that matches nothing, and what the page has instead.
 * @param {string} selector
 */
function noMatchMiss(selector) {
  const instead = describeAlternatives(selector);
  return `${selector} matches nothing${instead && `; ${instead}`}`;
}

/**
 * @param {string} whole
 * @returns {string}
 */
function describeAlternatives(whole) {
  if (location.protocol === "chrome-error:") return "the page did not load";
  const scopes = splitScopes(whole);
  const selector = scopes.pop() ?? "";
  const scope = scopes.join(" >> ");
  const holders = scope ? query(scope) : [native(document).body ?? native(document).documentElement];
  if (holders.length === 0) return noMatchMiss(scope).replace(" matches nothing", " is missing");
  const frame = !scope && sameOriginFrames().find((candidate) => apiOf(candidate)?.matches(selector));
  if (frame) return `it is inside a frame; write ${nameOf(frame)} >> ${selector}`;
  const all = elementsUnder(holders).filter((element) => !native(element).matches("script, style, svg *"));
  const [, engine, pattern] = selector.match(ENGINE) ?? [];
  if (engine === "text") return nearestText(unquote(pattern), holders[0]);
  const instead = engine ? (engine === "label" ? nearestLabel : nearestRole)(pattern, all) : nearestCSS(selector, all, scope || "the page");
  const foreign = all.find((element) => element instanceof HTMLIFrameElement && !element.contentDocument && isVisible(element));
  return foreign && !instead.startsWith("nearest") ? `${instead}; if it is inside a frame, write ${nameOf(foreign)} >> ${selector}` : instead;
}

/**
 * @param {string} selector
 * @param {Element[]} all
 * @param {string} scope what holds those elements
 */
function nearestCSS(selector, all, scope) {
  const parts = splitOutside(splitOutside(selector, /,/)[0], COMBINATOR);
  let matched = parts.length - 1;
  while (matched > 0 && query(parts.slice(0, matched).join(" ")).length === 0) matched--;
  const outer = parts.slice(0, matched).join(" ");
  const inside = outer ? query(`${outer} *`) : all;
  if (outer && inside.length === 0) {
    const text = textOf(query(outer)[0]);
    return text ? `${outer} holds only the text ${quote(text)}` : `${outer} is empty`;
  }
  const nearest = nearestTo(parts[matched].replace(/^[>+~]/, ""), inside);
  if (nearest.length > 0) return `nearest: ${listFew(nearest.slice(0, 3))}`;
  if (outer) return `${outer} holds ${listFew(inside.map(nameOf))}`;
  const landmarks = all.filter((element) => native(element).matches("h1, h2, main, form, iframe, [id]") && isVisible(element));
  return all.length > 0 ? `${scope} has ${listFew((landmarks.length > 0 ? landmarks : all).map(nameOf), 4)}` : "";
}

/**
 * Names the elements that come closest to one compound selector.
 * @param {string} compound
 * @param {Element[]} elements
 */
function nearestTo(compound, elements) {
  const tag = compound.match(/^[\w-]+/)?.[0] ?? "";
  const wanted = compound.slice(tag.length).replace(/:has-text|\[[\w-]+[*^$~]?=/g, "").replace(/[^\p{L}\p{N}_-]+/gu, " ").trim();
  /** @type {Map<string, number>} */
  const scores = new Map();
  for (const element of elements.slice(0, 5000)) {
    const isSameTag = native(element).localName === tag || (/^h\d$/.test(tag) && /^h\d$/.test(native(element).localName));
    const keywords = keywordsOf(element, compound.includes(":has-text"));
    for (const [word, name] of keywords) {
      const score = Math.max(similarity(wanted || tag, word), isSameTag && word === keywords[0][0] ? 0.2 : 0) + (isSameTag ? 0.25 : 0);
      if (score >= 0.45) scores.set(name, Math.max(score, scores.get(name) ?? 0));
    }
  }
  return sortByScore([...scores.keys()], (name) => scores.get(name) ?? 0);
}

/**
 * Lists an element's id, classes and similar words, each with a selector that uses it.
 * @param {Element} element
 * @param {boolean} byText
 * @returns {[string, string][]}
 */
function keywordsOf(element, byText) {
  const tag = native(element).localName;
  const text = byText && native(element).childElementCount < 3 ? textOf(element) : "";
  if (text && text.length <= 60) return [[text, `${tag}:has-text(${JSON.stringify(text)})`]];
  const names = [...selectorsOf(element).slice(0, -1), ...[...native(element).classList].map((name) => `${tag}.${CSS.escape(name)}`)];
  if (names.length === 0) return [[tag, tag]];
  return names.map((name) => [name.slice(tag.length).replace(/^[#.]|^\[[\w-]+=|["\]]/g, ""), name]);
}

/**
 * Says what the page shows instead of a text.
 * @param {string} wanted
 * @param {Element} scope
 */
function nearestText(wanted, scope = native(document).body ?? native(document).documentElement) {
  const all = [scope, ...elementsIn(scope)].filter((element) => !native(element).matches("script, style, noscript"));
  const [holder] = innermost(all.filter((element) => collapseSpace(native(element).textContent).includes(collapseSpace(wanted))));
  const hidden = holder && whyHidden(holder);
  if (hidden) return `${nameOf(holder)} has it, but is hidden (${hidden})`;
  const lines = all.filter(hasOwnText).slice(0, 3000).map(textOf).filter((text) => text && text.length < 400);
  const [nearest] = sortByScore(lines, (line) => closeness(wanted, line), 0.4);
  if (nearest) return `nearest: ${quote(nearest)}`;
  const shown = textOf(native(scope).querySelector("main") ?? scope);
  return shown ? `it shows ${quote(shown)}` : "";
}

/** @param {Element} element */
function hasOwnText(element) {
  return renderedChildren(element).some((child) => child instanceof Text && child.data.trim() !== "");
}
