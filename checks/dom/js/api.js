// What Go calls. This runs in every document, before the page's own scripts.

/**
 * A selector that cannot be parsed will never match, so waiting for it is of no use.
 * @template T
 * @param {() => T | Promise<T>} attempt
 */
async function unlessInvalid(attempt) {
  try {
    return await attempt();
  } catch (error) {
    if (error instanceof BadSelector) return { miss: error.message, final: true };
    throw error;
  }
}

const api = {
  pulse,
  expectActivity,
  inspect,
  outline,
  /** @param {Assertion[]} assertions */
  expect: (assertions) => Promise.all(assertions.map((want) => unlessInvalid(() => ({ miss: missOf(want) })))),
  /** @param {Parameters<typeof prepare>} args */
  prepare: (...args) => unlessInvalid(() => prepare(...args)),
  emptiness: () => ({ blank: blankness() !== "" && !errorOverlay(), mayFill: hasPlans() }),
  errorOverlay,
  clickStrayed,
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

/** What a page asks of the script in its frames. */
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

if (window === window.top || window.frameElement) {
  watchCallbacks();
  Object.defineProperty(window, ENTRY, { value: window === window.top ? api : frameApi });
}
