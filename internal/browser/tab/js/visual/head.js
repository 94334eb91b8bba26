// Faults of the whole page, whose cause is in its head.

const STYLE_FILE = /\.(css|scss|sass|less|styl|pcss)([?#]|$)/i;

/**
 * @param {Survey} page
 * @returns {Sighting[]}
 */
function unappliedStyles(page) {
  const sheets = [...native(document).styleSheets].flatMap((sheet) => [sheet, ...importsOf(sheet)]);
  const refused = sheets.flatMap((sheet) => {
    const type = wrongStyleType(sheet),
      owner = (sheet.parentStyleSheet ?? sheet).ownerNode;
    return type && owner instanceof Element ? [styleSighting(owner, sheet.href, `is not applied, since it is served as ${type}`)] : [];
  });
  return refused.length > 0 ? refused : unstyledClasses(page, sheets);
}

/**
 * @param {Element} element
 * @param {string | null} address
 * @param {string} fault
 * @returns {Sighting}
 */
function styleSighting(element, address, fault) {
  const subject = element.localName + (element.id && `#${element.id}`) + (address ? ` ${pathOf(address)}` : "");
  return { kind: "unstyled", elements: [], describe: () => ({ subject, fault }) };
}

/** @param {CSSStyleSheet} sheet */
function importsOf(sheet) {
  const imported = [];
  for (const rule of rulesOfSheet(sheet) ?? []) {
    if (rule instanceof CSSImportRule && rule.styleSheet) imported.push(rule.styleSheet);
    else if (!(rule instanceof CSSLayerStatementRule)) break;
  }
  return imported;
}

/**
 * Returns the type of a stylesheet that loaded, and that the browser ignored for its type.
 * @param {CSSStyleSheet} sheet
 */
function wrongStyleType(sheet) {
  const { href } = sheet;
  if (!href || sheet.disabled || rulesOfSheet(sheet)?.length !== 0 || !matchMedia(sheet.media.mediaText).matches) return "";
  const entry = loadedResources().find(({ name }) => name === href);
  if (!entry || entry.responseStatus !== 200 || entry.decodedBodySize === 0) return "";
  const isCSS = entry.contentType === undefined ? !/\.(scss|sass|less|styl)([?#]|$)/.test(href) : entry.contentType === "text/css";
  // The requests rule reports a page that is served in place of a .css file.
  const isReported = entry.contentType === "text/html" && /\.css([?#]|$)/.test(href);
  return isCSS || isReported ? "" : entry.contentType || "another type than text/css";
}

/**
 * A link that does nothing, or a sheet of other rules, is a fault only if it leaves the page's classes without any.
 * @param {Survey} page
 * @param {CSSStyleSheet[]} sheets
 * @returns {Sighting[]}
 */
function unstyledClasses(page, sheets) {
  const { body } = native(document),
    links = [...native(document).querySelectorAll("link")];
  const unused = links.find((link) => whyUnused(link) && !links.some((other) => other.href === link.href && !whyUnused(other)));
  const foreign = [...native(document).querySelectorAll("style")].find((style) => !style.sheet && style.type);
  const inForce = sheets.filter((sheet) => matchMedia(sheet.media.mediaText).matches && !/font/.test(sheet.href ?? ""));
  const { fontFamily, margin } = getComputedStyle(body);
  const looksBare = /^"?(Times|serif)/.test(fontFamily) && margin === "8px" && inForce.length > 0;
  const empty = inForce.find((sheet) => sheet.href && rulesOfSheet(sheet)?.length === 0);
  if (!(unused || foreign || looksBare || empty) || !inForce.every(rulesOfSheet)) return [];
  const classes = [...new Set(page.boxes.slice(0, 2000).flatMap(({ element }) => [...native(element).classList]))];
  const styled = new Set(
    styleRulesFor(page, body)
      .flatMap(({ selector }) => selector.match(/(?<=\.)(?:[\w-]|\\.)+/g) ?? [])
      .map((name) => name.replaceAll("\\", "")),
  );
  // Without any other sheet, a link that is no stylesheet at all needs no classes to show the fault.
  const fewest = inForce.length === 0 && unused && !unused.relList.contains("stylesheet") ? 0 : 3;
  if (classes.length < fewest || classes.filter((name) => styled.has(name)).length > classes.length / 10) return [];
  if (unused) return [styleSighting(unused, unused.href || unused.getAttribute("src"), `is not applied, since ${whyUnused(unused)}`)];
  if (foreign) return [styleSighting(foreign, null, `is not applied, since its type is ${quote(foreign.type)}`)];
  // Utilities and the classes of CSS modules exist only to be styled.
  const needy = classes.filter((name) =>
    /^(-?[mp][xytblr]?-\d|(text|bg|gap|rounded|items|justify|font|grid-cols|max-w|btn|col)-)|^_?[A-Za-z]+_\w+_[\w-]{5,}$/.test(name),
  );
  const { ownerNode, href } = empty ?? inForce[0];
  return needy.length >= 5 && ownerNode instanceof Element
    ? [styleSighting(ownerNode, href, `has no rule for the page's classes, such as ${needy.slice(0, 3).join(", ")}`)]
    : [];
}

/**
 * Says why a link to a style file does nothing, or returns "".
 * @param {HTMLLinkElement} link
 */
function whyUnused(link) {
  if (!STYLE_FILE.test(link.href || (link.getAttribute("src") ?? ""))) return "";
  if (!link.href) return "it has src in place of href";
  if (!link.relList.contains("stylesheet")) return link.relList.contains("prefetch") ? "" : `its rel is ${quote(link.rel)}`;
  if (link.type && !/^text\/css/i.test(link.type)) return `its type is ${quote(link.type)}`;
  if (link.disabled || link.relList.contains("alternate")) return `it is ${link.disabled ? "disabled" : "an alternate"}`;
  const isForPaper = link.media === "print" && /print/i.test(link.href);
  return matchMedia(link.media).matches || isForPaper || /\(.*:.*\)/.test(link.media) ? "" : `its media is ${quote(link.media)}`;
}

/**
 * Finds a page that a phone lays out wider than its screen, and shrinks.
 * @returns {Sighting[]}
 */
function shrunkLayout() {
  const DESKTOP_WIDTH = 980;
  const content = [...native(document).querySelectorAll("meta[name=viewport i][content]")].pop()?.getAttribute("content") ?? undefined;
  /** @param {string} key */
  const setting = (key) => content?.toLowerCase().match(new RegExp(`(?:^|[\\s,])${key}\\s*=\\s*([\\w.-]+)`))?.[1] ?? "";
  const given = { "device-width": innerWidth, "device-height": innerHeight }[setting("width")] ?? (parseFloat(setting("width")) || 0);
  const width = Math.max(given, innerWidth / parseFloat(setting("initial-scale")) || 0) || DESKTOP_WIDTH;
  if (width < innerWidth * 1.3) return [];
  const effect = `a phone lays the page out ${px(width)} wide, not ${px(innerWidth)}`;
  const fault = `is ${content === undefined ? "missing" : quote(content)}, so ${effect}; want content="width=device-width, initial-scale=1"`;
  return [{ kind: "viewport-meta", elements: [], describe: () => ({ subject: "meta[name=viewport]", fault }) }];
}
