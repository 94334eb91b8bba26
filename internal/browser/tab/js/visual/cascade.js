// Finding the CSS rule that gives an element a property.

/** @typedef {{selector: string, style: CSSStyleDeclaration, source: string, isLayered: boolean, whenPointed?: string}} StyleRule */

/**
 * Lists the rules in force for an element's document or shadow root, in order. Another origin's cannot be read.
 * @param {Survey} page
 * @param {Element} element
 */
function styleRulesFor(page, element) {
  const root = /** @type {Document | ShadowRoot} */ (native(element).getRootNode());
  let found = page.styleRules.get(root);
  if (!found) {
    page.styleRules.set(root, (found = []));
    for (const sheet of [...native(root).styleSheets, ...native(root).adoptedStyleSheets]) addSheet(found, sheet, false);
  }
  return found;
}

/**
 * @param {CSSStyleSheet} sheet
 * @returns {CSSRuleList | undefined} nothing for another origin's
 */
function rulesOfSheet(sheet) {
  try {
    return sheet.cssRules;
  } catch {
    return undefined;
  }
}

/**
 * @param {StyleRule[]} found
 * @param {CSSStyleSheet} sheet
 * @param {boolean} isLayered
 */
function addSheet(found, sheet, isLayered) {
  if (sheet.disabled || !matchMedia(sheet.media.mediaText).matches) return;
  const devFile = sheet.ownerNode instanceof Element && sheet.ownerNode.getAttribute("data-vite-dev-id");
  const source = (devFile || sheet.href)?.split(/[?#]/)[0].split("/").pop()?.slice(-60) || "<style>";
  /**
   * @param {Iterable<CSSRule>} list
   * @param {string} outer the selector of the enclosing rule
   * @param {boolean} inLayer
   */
  const add = (list, outer, inLayer) => {
    for (const rule of list) {
      if (rule instanceof CSSStyleRule) {
        const selector = outer ? rule.selectorText.replaceAll("&", outer.includes(",") ? `:is(${outer})` : outer) : rule.selectorText;
        found.push({ selector, style: rule.style, source, isLayered: inLayer });
        if (rule.cssRules.length > 0) add(rule.cssRules, selector, inLayer);
      } else if (rule instanceof CSSImportRule) {
        if (rule.styleSheet) addSheet(found, rule.styleSheet, inLayer || rule.layerName !== null);
      } else if (rule instanceof CSSLayerBlockRule) {
        add(rule.cssRules, outer, true);
      } else if (rule instanceof CSSMediaRule || rule instanceof CSSSupportsRule) {
        const holds = rule instanceof CSSMediaRule ? matchMedia(rule.conditionText).matches : CSS.supports(rule.conditionText);
        if (holds) add(rule.cssRules, outer, inLayer);
      } else if (outer && "style" in rule) {
        found.push({ selector: outer, style: /** @type {CSSStyleDeclaration} */ (rule.style), source, isLayered: inLayer });
      }
    }
  };
  add(rulesOfSheet(sheet) ?? [], "", isLayered);
}

/**
 * @param {Element} element
 * @param {string} selector
 */
function matchesSafely(element, selector) {
  try {
    return native(element).matches(selector);
  } catch {
    return false;
  }
}

/**
 * Counts the ids, classes and tags of a selector. It adds up the arguments of :is() and :not(), which is near enough.
 * @param {string} selector
 */
function specificityOf(selector) {
  const plain = selector
    .replace(/\\./g, "x")
    .replace(/:where\((?:[^()]|\([^()]*\))*\)/g, "")
    .replace(/\[[^\]]*\]/g, ".x")
    .replace(/:(is|not|has)\(/g, " ");
  /** @param {RegExp} pattern */
  const count = (pattern) => plain.match(pattern)?.length ?? 0;
  return 1e4 * count(/#/g) + 100 * count(/[.:]/g) + count(/(^|[\s>+~])[a-z]/gi);
}

/**
 * Returns a property as a block declares it, by its shorthand if that is likely to be in the source.
 * @param {CSSStyleDeclaration} style
 * @param {string} property
 */
function declarationIn(style, property) {
  const shorthand = property.match(/^(overflow|background|flex)-(?:[xy]|color|basis)$/)?.[1];
  const name = shorthand && style.getPropertyValue(shorthand) ? shorthand : property;
  const value = style.getPropertyValue(name);
  return value ? { text: `${name}: ${value.slice(0, 60)}`, isImportant: style.getPropertyPriority(name) !== "" } : undefined;
}

/**
 * Finds the declaration that wins the cascade.
 * @param {Survey} page
 * @param {Element} element
 * @param {string} property
 */
function winningDeclaration(page, element, property) {
  const inline = /** @type {HTMLElement} */ (native(element)).style;
  let best;
  for (const rule of [...styleRulesFor(page, element), { selector: "", style: inline, source: "", isLayered: false }]) {
    const declaration = rule.style && declarationIn(rule.style, property);
    if (!declaration || (rule.selector && !matchesSafely(element, rule.selector))) continue;
    const parts = rule.selector.split(/,\s*(?![^(]*\))/).filter((part) => matchesSafely(element, part));
    const selector = parts.sort((a, b) => specificityOf(b) - specificityOf(a))[0] ?? rule.selector;
    const weight = (declaration.isImportant ? 4e6 : 0) + (selector ? (rule.isLayered ? 0 : 1e6) + specificityOf(selector) : 2e6);
    if (!best || weight >= best.weight) best = { rule, selector, weight, text: declaration.text };
  }
  return best;
}

/**
 * Quotes the rule that sets the first of the properties, with the others that it sets. It is empty if none does.
 * @param {Survey} page
 * @param {Element} element
 * @param {string[]} properties
 */
function causeIn(page, element, ...properties) {
  const values = native(element).computedStyleMap();
  const inForce = properties.filter((property) => !/^(auto|none|normal|visible|static|relative)$/.test(String(values.get(property))));
  const winners = inForce
    .flatMap((property) => winningDeclaration(page, element, property) ?? [])
    .filter(({ text }) => !/: (inherit|initial|unset)$/.test(text));
  if (winners.length === 0) return "";
  const [{ rule, selector }] = winners;
  const block = [...new Set(winners.filter((other) => other.rule.style === rule.style).map((other) => other.text))].slice(0, 3).join("; ");
  return selector ? `${selector.slice(-80)} { ${block} } in ${rule.source}` : `style="${block}" on ${nameOf(element)}`;
}

/**
 * Lists the properties that may leave a box too little room towards a side. One that takes all the room there is does not.
 * @param {Box} box
 * @param {Side} side
 */
function sizeLimits(box, side) {
  return (isSideways(side) ? ["width", "max-width"] : ["height", "max-height"]).filter((property) => specified(box, property) !== "100%");
}

/**
 * Reports whether pointing at an element, or focusing it, changes one of the properties.
 * @param {Survey} page
 * @param {Element} element
 * @param {string[]} properties
 */
function changesOnHover(page, element, ...properties) {
  const state = /(?<!\\):(hover|focus-within|focus-visible|focus)\b/g;
  return styleRulesFor(page, element).some((rule) => {
    rule.whenPointed ??= rule.selector.search(state) < 0 ? "" : rule.selector.replace(state, ":is(*)");
    return rule.whenPointed && properties.some((property) => rule.style.getPropertyValue(property)) && matchesSafely(element, rule.whenPointed);
  });
}

/**
 * Returns a property before layout, such as "auto" or "50%" where getComputedStyle gives pixels.
 * @param {Box} box
 * @param {string} property
 */
function specified(box, property) {
  return String(native(box.element).computedStyleMap().get(property));
}
