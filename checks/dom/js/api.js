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
  /** A blank page may yet fill while a timer runs. */
  emptiness: () => ({ blank: blankness() !== "" && !errorOverlay(), timers: [...timers.values()].some(({ delay }) => delay <= 10000) }),
  errorOverlay,
  confirmToggle,
  readStorage: () => Object.fromEntries(Object.keys(localStorage).map((key) => [key, localStorage.getItem(key)])),
  /** @param {Record<string, string>} items */
  writeStorage(items) {
    for (const [key, value] of Object.entries(items)) localStorage.setItem(key, value);
  },
};

if (window === window.top) {
  watchTimers();
  Object.defineProperty(window, Symbol.for("verify"), { value: api });
}
