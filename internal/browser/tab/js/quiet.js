// Detecting when a page is quiet. A fixed pause would be slow, and would miss later work.
// So this records the timers that the page sets: a page without any is checked at once,
// and one that will throw in a second is waited for.

const { setTimeout: startTimer, requestAnimationFrame: onFrame, requestIdleCallback: onIdle } = window;
const postTask = scheduler.postTask.bind(scheduler);
const now = performance.now.bind(performance);
const sourceOf = Function.prototype.toString;
/** No timer fires in a frame whose sandbox forbids scripts. */
const isScriptless = matchMedia("(scripting: none)").matches;

/** A callback that has kept the page busy for this long is polling, and is not awaited. */
const POLLING_MS = 1000;
/** The longest timer or animation to wait for on a blank page. */
const MAX_PENDING_MS = 10000;

/** @typedef {{key: string, delay: number, due: number, isPolling: boolean}} Timer */
/** @type {Map<number | symbol, Timer>} the page's pending callbacks */
const timers = new Map();
/** @type {Map<string, number>} the total time spent waiting for each callback */
const waited = new Map();
let lastActive = 0;

function watchCallbacks() {
  watch("setTimeout", (id, args) => trackTimer(id, args, false));
  watch("setInterval", (id, args) => trackTimer(id, args, true));
  watch("clearTimeout", (_, [id]) => timers.delete(Number(id)));
  watch("clearInterval", (_, [id]) => timers.delete(Number(id)));
  watch("requestAnimationFrame", (_, [callback]) => awaitCallback(Symbol(), keyOf("frame", callback), 0, 0, onFrame));
  watch("requestIdleCallback", (_, [callback]) => awaitCallback(Symbol(), keyOf("idle", callback), 0, 0, whenIdle));
  native(document).addEventListener("readystatechange", markActive);
  window.addEventListener("load", trackRefresh);
}

/**
 * Observes the calls of a window function. It does not wrap the page's callback, so stack traces are unchanged.
 * @param {string} name
 * @param {(result: number, args: unknown[]) => void} observe
 */
function watch(name, observe) {
  /** @type {ProxyHandler<Function>["apply"]} */
  const apply = (original, self, args) => {
    const result = Reflect.apply(original, self, args);
    observe(result, args);
    return result;
  };
  Reflect.set(window, name, new Proxy(Reflect.get(window, name), { apply }));
}

function markActive() {
  lastActive = now();
}

/**
 * @param {string | number} kind
 * @param {unknown} callback
 */
function keyOf(kind, callback) {
  return `${kind} ${typeof callback === "function" ? sourceOf.call(callback).slice(0, 200) : ""}`;
}

/**
 * @param {number | symbol} id
 * @param {unknown[]} args
 * @param {boolean} repeats
 */
function trackTimer(id, [callback, milliseconds], repeats) {
  const delay = Math.max(Number(milliseconds) || 0, 0);
  const span = repeats ? Math.max(delay, POLLING_MS - (POLLING_MS % (delay || 1))) : delay;
  awaitCallback(id, keyOf(delay, callback), delay, span, (done) => startTimer(done, span));
}

/** Treats a meta refresh to another URL as a timer. */
function trackRefresh() {
  const seconds = native(document).querySelector("meta[http-equiv=refresh i]")?.getAttribute("content")?.match(/^\s*(\d+)[\s.\d]*[;,]\s*\S/)?.[1];
  if (seconds) trackTimer(Symbol(), [undefined, Number(seconds) * 1000], false);
}

/**
 * Counts the page as busy until our callback runs, just after the page's own.
 * @param {number | symbol} id
 * @param {string} key
 * @param {number} delay
 * @param {number} span the expected wait
 * @param {(done: () => void) => void} schedule
 */
function awaitCallback(id, key, delay, span, schedule) {
  const isPolling = (waited.get(key) ?? 0) >= POLLING_MS;
  timers.set(id, { key, delay, due: now() + span, isPolling });
  schedule(() => {
    if (!timers.delete(id) || isPolling) return;
    waited.set(key, (waited.get(key) ?? 0) + Math.max(span, 20));
    markActive();
  });
}

/**
 * Requests frames while it waits, because Chromium 156 may run no idle callback until the next frame.
 * @param {() => void} done
 */
function whenIdle(done) {
  let isWaiting = true;
  const draw = () => isWaiting && onFrame(draw);
  const end = () => {
    isWaiting = false;
    done();
  };
  onIdle(end, { timeout: POLLING_MS });
  draw();
}

/** Lists the animations and transitions that are running and will end soon. */
function finiteAnimations() {
  return native(document).getAnimations().filter(({ playState, playbackRate, effect }) => {
    return playState === "running" && playbackRate !== 0 && Number(effect?.getComputedTiming().endTime) <= MAX_PENDING_MS;
  });
}

/** Reports whether a timer or an animation may still change the page. */
function hasPendingWork() {
  return [...timers.values()].some(({ delay, isPolling }) => delay <= MAX_PENDING_MS && !isPolling) || finiteAnimations().length > 0;
}

/** Resets the detection of polling after a step, which may repeat earlier callbacks. Pending callbacks keep their totals. */
function expectActivity() {
  const running = new Set([...timers.values()].map((timer) => timer.key));
  for (const key of waited.keys()) if (!running.has(key)) waited.delete(key);
  markActive();
}

/** @param {number} milliseconds */
function pause(milliseconds) {
  return isScriptless ? Promise.resolve() : new Promise((resolve) => startTimer(resolve, milliseconds));
}

function nextFrame() {
  return Promise.race([new Promise((resolve) => onFrame(resolve)), pause(100)]);
}

/** A window that its opener writes stays "loading" unless that closes the document, which few do. */
function loadState() {
  const { readyState } = native(document);
  const isWritten = readyState === "loading" && (performance.getEntriesByType("navigation")[0]?.name ?? "about:blank") === "about:blank";
  return isWritten ? "complete" : readyState;
}

/**
 * Returns the least time in milliseconds that the document and its frames stay busy.
 * @param {number} longest the delay of the longest timer to await
 * @param {number} quietPeriod how long nothing must have happened
 * @returns {number}
 */
function busyFor(longest, quietPeriod) {
  let until = loadState() === "complete" ? lastActive + quietPeriod : now() + 10;
  for (const { delay, due, isPolling } of timers.values()) {
    if (delay <= longest && !isPolling) until = Math.max(until, due, now() + 10);
  }
  return Math.max(0, Math.ceil(until - now()), ...sameOriginFrames().map((frame) => apiOf(frame)?.busyFor(longest, quietPeriod) ?? 0));
}

/**
 * Says how far the page is from being quiet. wait is 0 for a quiet page.
 * @param {number} longest
 * @param {number} quietPeriod
 */
async function activity(longest, quietPeriod) {
  const remaining = () => busyFor(longest, quietPeriod);
  if (remaining() > 0 && remaining() <= quietPeriod) await pause(remaining());
  // Frameworks render in slices, and the thread is idle only after the last.
  const isIdle = remaining() === 0 && (await becomesIdle());
  return { wait: Math.max(remaining(), isIdle ? 0 : 1), loading: loadState() === "loading", hydrating: isHydrating() };
}

/** Until React 19 has hydrated server-rendered HTML, clicks are lost and no effect has run. */
function isHydrating() {
  for (const container of [document, ...native(document).querySelectorAll("body > div")]) {
    const key = Object.keys(container).find((name) => name.startsWith("__reactContainer$"));
    if (key) return Reflect.get(container, key)?.stateNode?.current?.memoizedState?.isDehydrated === true;
  }
  // Next.js sets window.next. An element with id="next" also appears there, but not as an own property.
  return Object.hasOwn(window, "next") && typeof Reflect.get(window, "next")?.version === "string" && !errorOverlay();
}

/** A background task runs when no other is ready. Unlike an idle callback, it needs no frame. */
function becomesIdle() {
  return Promise.race([postTask(() => true, { priority: "background" }), pause(250).then(() => false)]);
}
