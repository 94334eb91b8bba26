// Watching for the assertions of expect steps while an action runs, because a message may be gone before Go can ask.

/** @type {Map<number, {assertions: Assertion[], heldBefore: boolean, wasSeen: boolean}>} by step number */
const watched = new Map();
let isWatching = false;

/** @param {Assertion[]} assertions */
function allHold(assertions) {
  try {
    return assertions.every(holds);
  } catch {
    return false; // the step itself reports a bad selector
  }
}

/**
 * @param {Record<number, Assertion[]>} steps
 * @param {boolean} isNewDocument if so, nothing held before
 */
function watchFor(steps, isNewDocument) {
  watched.clear();
  for (const [number, assertions] of Object.entries(steps)) watched.set(Number(number), { assertions, heldBefore: false, wasSeen: false });
  if (!isNewDocument) restartWatch();
  if (!isWatching) look();
}

/** Forgets what happened while the action was still waiting for its element. */
function restartWatch() {
  for (const step of watched.values()) Object.assign(step, { heldBefore: allHold(step.assertions), wasSeen: false });
}

function look() {
  const began = now();
  const open = [...watched.values()].filter(({ wasSeen }) => !wasSeen);
  for (const step of loadState() === "loading" ? [] : open) {
    if (!allHold(step.assertions)) step.heldBefore = false;
    else if (!step.heldBefore) step.wasSeen = true;
  }
  isWatching = watched.size > 0;
  // On a large page, leave most of the time to the page.
  if (isWatching) startTimer(look, Math.max(10, 4 * (now() - began)));
}

/** @param {number} number */
function sighting(number) {
  const { heldBefore = false, wasSeen = false } = watched.get(number) ?? {};
  return { heldBefore, wasSeen };
}
