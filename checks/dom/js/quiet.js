// Knowing when a page has done what it set out to do.
//
// A fixed pause is both slow and blind to anything later. So the page's timers
// are noted as it sets them: a page with none is judged at once, and one that
// will throw in a second is waited for.

const { setTimeout: startTimer, setInterval: startInterval, clearTimeout: stopTimer, requestAnimationFrame: onFrame } = window;
const postTask = scheduler.postTask.bind(scheduler);
const now = performance.now.bind(performance);
const sourceOf = Function.prototype.toString;

/** A callback that has kept the page busy for this long is polling, and no longer awaited. */
const POLLING_MS = 1000;

/** @type {Map<number, {key: string, delay: number, due: number, isPolling: boolean}>} */
const timers = new Map();
/** @type {Map<string, number>} the time that each callback has been waited for */
const waited = new Map();
let lastActive = 0;

function watchTimers() {
  /** @type {ProxyHandler<typeof stopTimer>} */
  const forgetting = {
    apply(stop, self, args) {
      timers.delete(Number(args[0]));
      return Reflect.apply(stop, self, args);
    },
  };
  window.setTimeout = new Proxy(startTimer, { apply: (start, self, args) => noteTimer(Reflect.apply(start, self, args), args, false) });
  window.setInterval = new Proxy(startInterval, { apply: (start, self, args) => noteTimer(Reflect.apply(start, self, args), args, true) });
  window.clearTimeout = new Proxy(stopTimer, forgetting);
  window.clearInterval = new Proxy(window.clearInterval, forgetting);
  document.addEventListener("readystatechange", noteActivity);
}

function noteActivity() {
  lastActive = now();
}

/**
 * The callback is not wrapped, so its stack stays the page's own. A timer of
 * ours with the same delay fires just after it.
 * @param {number} id
 * @param {unknown[]} args
 * @param {boolean} repeats
 */
function noteTimer(id, [callback, milliseconds], repeats) {
  const delay = Math.max(Number(milliseconds) || 0, 0);
  const key = `${delay} ${typeof callback === "function" ? sourceOf.call(callback).slice(0, 200) : ""}`;
  const span = repeats ? Math.max(delay, POLLING_MS - (POLLING_MS % (delay || 1))) : delay;
  const isPolling = (waited.get(key) ?? 0) >= POLLING_MS;
  timers.set(id, { key, delay, due: now() + span, isPolling });
  startTimer(() => {
    if (!timers.delete(id) || isPolling) return;
    waited.set(key, (waited.get(key) ?? 0) + Math.max(span, 20));
    noteActivity();
  }, span);
  return id;
}

/** A step may set off the same callbacks again, so only those that are running still count as polling. */
function expectActivity() {
  const running = new Set([...timers.values()].map((timer) => timer.key));
  for (const key of waited.keys()) if (!running.has(key)) waited.delete(key);
  noteActivity();
}

/** @param {number} milliseconds */
function pause(milliseconds) {
  return new Promise((resolve) => startTimer(resolve, milliseconds));
}

function nextFrame() {
  return Promise.race([new Promise((resolve) => onFrame(resolve)), pause(100)]);
}

/**
 * Says how many milliseconds the page will at least be busy, or 0 if it is quiet.
 * @param {number} longest the delay of the longest timer to await
 * @param {number} lull how long nothing must have happened
 */
async function pulse(longest, lull) {
  const remaining = () => {
    let until = document.readyState === "complete" ? lastActive + lull : now() + 10;
    for (const { delay, due, isPolling } of timers.values()) {
      if (delay <= longest && !isPolling) until = Math.max(until, due, now() + 1);
    }
    return Math.max(0, Math.ceil(until - now()));
  };
  if (remaining() > 0 && remaining() <= lull) await pause(remaining());
  // Frameworks render in slices, and the thread is idle only after the last.
  const isIdle = remaining() === 0 && (await becomesIdle());
  return { wait: Math.max(remaining(), isIdle ? 0 : 1), loading: document.readyState === "loading", starting: awaitsHydration() };
}

/** Until React has hydrated what a server rendered, clicks are lost and no effect has run. */
function awaitsHydration() {
  for (const container of [document, ...document.querySelectorAll("body > div")]) {
    const key = Object.keys(container).find((name) => name.startsWith("__reactContainer$"));
    if (key) return Reflect.get(container, key)?.stateNode?.current?.memoizedState?.isDehydrated === true;
  }
  return Boolean(Reflect.get(window, "next")?.version) && !errorOverlay();
}

/**
 * A background task runs when no other is ready. An idle callback would not do:
 * Chromium may call none until the page draws again.
 */
function becomesIdle() {
  return Promise.race([postTask(() => true, { priority: "background" }), pause(250).then(() => false)]);
}
