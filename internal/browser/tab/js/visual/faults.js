// Visual faults: what a person sees at a glance. Each rule reads one survey of the page, and is silent where it is unsure.

/**
 * @typedef {object} Sighting one instance of a fault
 * @property {string} kind
 * @property {Element[]} elements what it is about. A later sighting in one of them is an effect, and is dropped.
 * @property {Element} [cause] another element that causes it, and may be blamed already
 * @property {() => {subject: string, fault: string, rule?: string}} describe
 */
/** @typedef {{kind: string, subject: string, fault: string, rule?: string, others: string[], count: number}} VisualFault */
/** @typedef {{ignore: string[] | null, isPhone: boolean, lacksStylesheet: boolean}} VisualOptions */

/** The longest wait for fonts and animations. */
const MAX_STILL_MS = 1000;
/** How many sightings of one rule are looked at, and how many of them are kept. */
const MAX_SIGHTINGS = 200,
  MAX_KEPT = 40;

/** @param {VisualOptions} options */
async function visualFaults(options) {
  if (!native(document).contentType.includes("html") || !native(document).body) return [];
  const listenersOf = Reflect.get(window, "getEventListeners");
  await untilStill();
  const first = findFaults(options, listenersOf);
  if (first.length === 0) return [];
  // A script may be moving things, so a fault counts only if it stays as it is.
  await pause(80);
  await nextFrame();
  const second = findFaults(options, listenersOf);
  return second.filter((fault) => first.some((earlier) => earlier.subject === fault.subject && earlier.fault === fault.fault));
}

async function untilStill() {
  const { fonts } = native(document);
  const ending = native(document)
    .getAnimations()
    .filter(({ playState, effect, currentTime, playbackRate }) => {
      return (
        playState === "running" && typeof currentTime === "number" && (Number(effect?.getComputedTiming().endTime) - currentTime) / playbackRate <= MAX_STILL_MS
      );
    });
  const waits = [...ending.map((animation) => animation.finished), ...(fonts.status === "loading" ? [fonts.ready] : [])];
  if (waits.length > 0) await Promise.race([Promise.allSettled(waits), pause(MAX_STILL_MS)]);
}

/**
 * Runs the rules, causes before their effects.
 * @param {VisualOptions} options
 * @param {Survey["listenersOf"]} listenersOf
 */
function findFaults(options, listenersOf) {
  const page = surveyPage(listenersOf);
  const faults = new FaultList(options.ignore ?? []);
  const lacksStyles = faults.add(unappliedStyles(page)) || options.lacksStylesheet;
  const isShrunk = options.isPhone && shrunkLayout().length > 0;
  if (isShrunk) faults.add(shrunkLayout());
  // Without its styles, or at another width, the layout here is not the one that its author or a phone sees.
  const layoutRules =
    isShrunk || native(document).fonts.status === "loading"
      ? []
      : [giantIcons, collapsedBoxes, cutOffContent, spilledTexts, overlappingTexts, coveredControls, distortedImages];
  try {
    for (const rule of [...(lacksStyles ? [] : [...layoutRules, unreadableTexts]), missingPictures, strayTexts]) {
      // Testing a point takes time in proportion to the page, so a larger page gets fewer tests.
      page.probes = Math.min(Math.max(1e6 / page.boxes.length, 30), 2000);
      faults.add(rule(page));
    }
  } finally {
    restoreScrolling(page);
  }
  return [...faults.byKind.values()];
}

/** Folds sightings into one fault of each kind. */
class FaultList {
  /** @param {string[]} ignore */
  constructor(ignore) {
    this.ignore = ignore;
    /** @type {Map<string, VisualFault>} */
    this.byKind = new Map();
    /** @type {Set<Element>} */
    this.blamed = new Set();
  }

  /**
   * Reports whether any sighting was kept.
   * @param {Iterable<Sighting>} sightings
   */
  add(sightings) {
    let seen = 0,
      kept = 0;
    for (const sighting of sightings) {
      if (++seen > MAX_SIGHTINGS || kept === MAX_KEPT) break;
      if ([...sighting.elements.flatMap(selfAndAncestors), sighting.cause].some((at) => at && this.blamed.has(at))) continue;
      for (const element of sighting.elements) if (!native(element).matches("html, body")) this.blamed.add(element);
      if (this.keep(sighting)) kept++;
    }
    return kept > 0;
  }

  /**
   * Returns false for a sighting that the user ignores.
   * @param {Sighting} sighting
   */
  keep({ kind, describe }) {
    const known = this.byKind.get(kind),
      hasExamples = known && known.others.length >= 2;
    if (!hasExamples || this.ignore.length > 0) {
      const { subject, fault, rule } = describe();
      const line = `visual ${kind}: ${subject} ${fault}; CSS: ${rule ?? ""}`.replaceAll("\u0002", '"').replaceAll("\u0003", '"');
      // The line that the user copies from may end a quotation early.
      if (this.ignore.some((text) => line.includes(text.split("…")[0] || text))) return false;
      if (!known) this.byKind.set(kind, { kind, subject, fault, rule, others: [], count: 1 });
      else if (!hasExamples && subject !== known.subject && !known.others.includes(subject)) known.others.push(subject);
    }
    if (known) known.count++;
    return true;
  }
}
