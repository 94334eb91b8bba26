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
    throw error;
  }
}

const api = {
  activity,
  expectActivity,
  inspect,
  visualFaults,
  outline,
  /** @param {Assertion[]} assertions */
  expect: (assertions) => Promise.all(assertions.map((want) => catchBadSelector(() => ({ miss: assertionMiss(want) })))),
  /** @param {Parameters<typeof prepare>} args */
  prepare: (...args) => catchBadSelector(() => prepare(...args)),
  blankState: () => ({ blank: blankReason() !== "" && !errorOverlay(), mayFill: hasPendingWork() }),
  errorOverlay,
  clickMissed,
  confirmToggle,
  /** @param {"localStorage" | "sessionStorage"} area */
  readStorage(area) {
    const storage = window[area];
    // Object.keys would leave out an item that is named like a member, such as "key".
    const keys = Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? "");
    return Object.fromEntries(keys.map((key) => [key, storage.getItem(key)]));
  },
  /** @param {Record<string, string>} items */
  writeStorage(items) {
    for (const [key, value] of Object.entries(items)) localStorage.setItem(key, value);
  },
};

/** The functions that the top document calls in its same-origin frames. */
const frameApi = {
  busyFor,
  /** @param {string} selector */
  matches: (selector) => query(selector).length > 0,
};

const ENTRY = Symbol.for("verify");

/**
 * @param {HTMLIFrameElement} frame
 * @returns {{busyFor: typeof busyFor, matches: (selector: string) => boolean} | undefined}
 */
function apiOf(frame) {
  return Reflect.get(frame.contentWindow ?? {}, ENTRY);
}

/** The last statement of the joined script calls this. */
function install() {
  if (window !== window.top && !window.frameElement) return;
  watchCallbacks();
  Object.defineProperty(window, ENTRY, { value: window === window.top ? api : frameApi });
}
