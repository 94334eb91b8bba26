// Faults of the whole page, whose cause is in its head.

const STYLE_FILE = /\.(css|scss|sass|less|styl|pcss)([?#]|$)/i;

/**
 * @param {Survey} page
 * @returns {Generator<Sighting>}
 */
function* unappliedStyles(page) {
  const links = [...native(document).querySelectorAll("link")];
  /**
   * @param {Element} element
   * @param {string} fault
   * @returns {Sighting}
   */
  const sighting = (element, fault) => {
    const id = element.getAttribute("id"), address = element instanceof HTMLLinkElement ? ` ${pathOf(element.href) || element.getAttribute("src")}` : "";
    return { kind: "unstyled", elements: [element], describe: () => ({ subject: element.localName + (id ? `#${id}` : "") + address, fault }) };
  };
  const idle = links.flatMap((link) => {
    const type = wrongStyleType(link);
    return type ? [sighting(link, `is not applied, since it is served as ${type}`)] : [];
  });
  yield* idle;
  if (idle.length > 0) return;
  // What follows may be on purpose, unless it leaves the page's classes without any rule.
  const sheets = [...native(document).styleSheets];
  const unused = links.filter((link) => whyUnused(link) && !links.some((other) => other.href === link.href && !whyUnused(other)));
  const empty = sheets.filter((sheet) => sheet.ownerNode instanceof Element && rulesOfSheet(sheet)?.every((rule) => !(rule instanceof CSSImportRule || "cssRules" in rule && rule.cssText.includes("."))));
  if (unused.length + empty.length === 0) return;
  const classes = new Set(page.boxes.slice(0, 2000).flatMap(({ element }) => [...native(element).classList]));
  if (classes.size < 3 || sheets.some((sheet) => !rulesOfSheet(sheet) && matchMedia(sheet.media.mediaText).matches && !/font/.test(sheet.href ?? ""))) return;
  const styled = new Set(styleRulesFor(page, native(document).body).flatMap(({ selector }) => selector.match(/(?<=\.)(?:[\w-]|\\.)+/g) ?? []).map((name) => name.replaceAll("\\", "")));
  if ([...classes].filter((name) => styled.has(name)).length > classes.size / 10) return;
  const utilities = [...classes].filter((name) => /^(-?[mp][xytblr]?-\d|(text|bg|gap|rounded|items|justify|font|grid-cols|max-w)-)/.test(name));
  if (unused.length > 0) yield sighting(unused[0], `is not applied, since ${whyUnused(unused[0])}`);
  else if (utilities.length >= 6) yield sighting(/** @type {Element} */ (empty[0].ownerNode), `has no rule for the page's classes, such as ${utilities.slice(0, 3).join(", ")}`);
}

/**
 * Returns the type of a stylesheet that loaded, and that the browser ignored for its type.
 * @param {HTMLLinkElement} link
 */
function wrongStyleType(link) {
  if (!link.sheet || link.relList.contains("alternate") || rulesOfSheet(link.sheet)?.length !== 0) return "";
  const entry = loadedResources().find(({ name }) => name === link.href);
  if (!entry || entry.responseStatus !== 200 || entry.decodedBodySize === 0) return "";
  const isCSS = entry.contentType === undefined ? !/\.(scss|sass|less|styl)([?#]|$)/.test(link.href) : entry.contentType === "text/css";
  // The requests rule reports a page that is served in place of a .css file.
  const isReported = entry.contentType === "text/html" && /\.css([?#]|$)/.test(link.href);
  return isCSS || isReported || !matchMedia(link.media).matches ? "" : entry.contentType || "another type than text/css";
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
  const setting = (key) => content?.toLowerCase().match(new RegExp(`(?:^|[\\s,;])${key}\\s*=\\s*([\\w.-]+)`))?.[1] ?? "";
  const given = setting("width") === "device-width" ? innerWidth : parseFloat(setting("width")) || 0;
  const width = Math.max(given, innerWidth / parseFloat(setting("initial-scale")) || 0) || DESKTOP_WIDTH;
  if (width < innerWidth * 1.3) return [];
  const fault = `${content === undefined ? "is missing" : `is ${quote(content)}`}, so a phone lays the page out ${px(width)} wide, not ${px(innerWidth)}; want content="width=device-width, initial-scale=1"`;
  return [{ kind: "viewport-meta", elements: [], describe: () => ({ subject: "meta[name=viewport]", fault }) }];
}
