// Knowing when a page has done what it set out to do.
//
// A fixed pause is both slow and blind to anything later. So the page's timers
// are noted as it sets them: a page with none is judged at once, and one that
// will throw in a second is waited for.

const { setTimeout: startTimer, requestAnimationFrame: onFrame, requestIdleCallback: onIdle } = window;
const postTask = scheduler.postTask.bind(scheduler);
const now = performance.now.bind(performance);
const sourceOf = Function.prototype.toString;

/** A callback that has kept the page busy for this long is polling, and no longer awaited. */
const POLLING_MS = 1000;
/** The longest timer or animation that a blank page is waited for. */
const PLAN_MS = 10000;

/** @typedef {{key: string, delay: number, due: number, isPolling: boolean}} Timer */
/** @type {Map<number | symbol, Timer>} all that the page has asked to be called back for */
const timers = new Map();
/** @type {Map<string, number>} the time that each callback has been waited for */
const waited = new Map();
let lastActive = 0;

function watchCallbacks() {
  watch("setTimeout", (id, args) => noteTimer(id, args, false));
  watch("setInterval", (id, args) => noteTimer(id, args, true));
  watch("clearTimeout", (_, [id]) => timers.delete(Number(id)));
  watch("clearInterval", (_, [id]) => timers.delete(Number(id)));
  watch("requestAnimationFrame", (_, [callback]) => awaitCallback(Symbol(), keyOf("frame", callback), 0, 0, onFrame));
  watch("requestIdleCallback", (_, [callback]) => awaitCallback(Symbol(), keyOf("idle", callback), 0, 0, whenIdle));
  native(document).addEventListener("readystatechange", noteActivity);
  window.addEventListener("load", noteRefresh);
}

/**
 * Hears of each call of one of the window's functions. The page's callback is
 * not wrapped, so its stack stays the page's own.
 * @param {string} name
 * @param {(result: number, args: unknown[]) => void} hear
 */
function watch(name, hear) {
  /** @type {ProxyHandler<Function>} */
  const handler = {
    apply(original, self, args) {
      const result = Reflect.apply(original, self, args);
      hear(result, args);
      return result;
    },
  };
  Reflect.set(window, name, new Proxy(Reflect.get(window, name), handler));
}

function noteActivity() {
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
function noteTimer(id, [callback, milliseconds], repeats) {
  const delay = Math.max(Number(milliseconds) || 0, 0);
  const span = repeats ? Math.max(delay, POLLING_MS - (POLLING_MS % (delay || 1))) : delay;
  awaitCallback(id, keyOf(delay, callback), delay, span, (done) => startTimer(done, span));
}

/** A redirect by a meta element is a timer too. */
function noteRefresh() {
  const seconds = native(document).querySelector("meta[http-equiv=refresh i]")?.getAttribute("content")?.match(/^\s*(\d+)[\s.\d]*[;,]\s*\S/)?.[1];
  if (seconds) noteTimer(Symbol(), [undefined, Number(seconds) * 1000], false);
}

/**
 * Keeps the page busy until a callback of ours has run, just after the page's.
 * @param {number | symbol} id
 * @param {string} key
 * @param {number} delay
 * @param {number} span how long that will take
 * @param {(done: () => void) => void} schedule
 */
function awaitCallback(id, key, delay, span, schedule) {
  const isPolling = (waited.get(key) ?? 0) >= POLLING_MS;
  timers.set(id, { key, delay, due: now() + span, isPolling });
  schedule(() => {
    if (!timers.delete(id) || isPolling) return;
    waited.set(key, (waited.get(key) ?? 0) + Math.max(span, 20));
    noteActivity();
  });
}

/**
 * Chromium may call no idle callback until the page draws again, so this has it draw.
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

/** Lists the animations and transitions that are under way and will end. */
function passingAnimations() {
  return native(document).getAnimations().filter(({ playState, playbackRate, effect }) => {
    return playState === "running" && playbackRate !== 0 && Number(effect?.getComputedTiming().endTime) <= PLAN_MS;
  });
}

/** Reports whether the page is going to do something by itself. */
function hasPlans() {
  return [...timers.values()].some(({ delay, isPolling }) => delay <= PLAN_MS && !isPolling) || passingAnimations().length > 0;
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
 * Says how many milliseconds the document and its frames will at least be busy.
 * @param {number} longest the delay of the longest timer to await
 * @param {number} lull how long nothing must have happened
 * @returns {number}
 */
function busyFor(longest, lull) {
  let until = native(document).readyState === "complete" ? lastActive + lull : now() + 10;
  for (const { delay, due, isPolling } of timers.values()) {
    if (delay <= longest && !isPolling) until = Math.max(until, due, now() + 10);
  }
  return Math.max(0, Math.ceil(until - now()), ...ownFrames().map((frame) => apiOf(frame)?.busyFor(longest, lull) ?? 0));
}

/**
 * Says how far the page is from being quiet. Its wait is 0 when it is.
 * @param {number} longest
 * @param {number} lull
 */
async function pulse(longest, lull) {
  const remaining = () => busyFor(longest, lull);
  if (remaining() > 0 && remaining() <= lull) await pause(remaining());
  // Frameworks render in slices, and the thread is idle only after the last.
  const isIdle = remaining() === 0 && (await becomesIdle());
  return { wait: Math.max(remaining(), isIdle ? 0 : 1), loading: native(document).readyState === "loading", starting: awaitsHydration() };
}

/** Until React has hydrated what a server rendered, clicks are lost and no effect has run. */
function awaitsHydration() {
  for (const container of [document, ...native(document).querySelectorAll("body > div")]) {
    const key = Object.keys(container).find((name) => name.startsWith("__reactContainer$"));
    if (key) return Reflect.get(container, key)?.stateNode?.current?.memoizedState?.isDehydrated === true;
  }
  // An element with the id "next" shows on the window too, but not as its own member.
  return Object.hasOwn(window, "next") && typeof Reflect.get(window, "next")?.version === "string" && !errorOverlay();
}

/** A background task runs when no other is ready. Unlike an idle callback, it needs no frame. */
function becomesIdle() {
  return Promise.race([postTask(() => true, { priority: "background" }), pause(250).then(() => false)]);
}
