// The functions that Go calls. The files of this folder share one scope, and run in every document before its own scripts.

/**
 * Turns an invalid selector into a final miss, because retrying cannot help.
 * @template T
 * @param {() => T | Promise<T>} attempt
 */
async function catchBadSelector(attempt) {
  try {
    return await attempt();
  } catch (error) {
    if (error instanceof BadSelector) return { miss: error.message, final: true };
    if (!native(document).documentElement) return { miss: "the page has not loaded" };
    throw error;
  }
}

const api = {
  activity,
  busyFor,
  expectActivity,
  inspect,
  visualFaults,
  outline,
  /** @param {string} selector */
  outlinePart: (selector) => catchBadSelector(() => outlinePart(selector)),
  /** @param {Assertion[]} assertions */
  expect: (assertions) => Promise.all(assertions.map((want) => catchBadSelector(() => ({ miss: assertionMiss(want) })))),
  /** @param {Parameters<typeof prepare>} args */
  prepare: (...args) => catchBadSelector(() => prepare(...args)),
  /** @param {string} selector */
  framesIn: (selector) => catchBadSelector(() => framesIn(selector)),
  /** @param {string} selector */
  matches: (selector) => allHold([{ selector, min: 1 }]),
  blankState: () => ({ blank: blankReason() !== "" && !errorOverlay(), mayFill: hasPendingWork() }),
  errorOverlay,
  clickMissed,
  confirmToggle,
  ownerElement,
  reachThrough,
  fileInput: () => lastFileInput,
  awaitLongPress,
  nativeDragStarted,
  watchDrag,
  dragEffect,
  watchFor,
  sighting,
  readStorage,
  writeStorage,
};

const ENTRY = Symbol.for("verify");

/**
 * @param {HTMLIFrameElement} frame of the same origin
 * @returns {{busyFor: typeof busyFor, matches: (selector: string) => boolean} | undefined}
 */
function apiOf(frame) {
  return Reflect.get(frame.contentWindow ?? {}, ENTRY);
}

/** The last statement of the joined script calls this. */
function install() {
  watchCallbacks();
  Object.defineProperty(window, ENTRY, { value: api });
}
