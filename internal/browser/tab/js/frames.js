// The parent's part in entering a frame with >>. Go does the rest, because the frame may have another origin.

/** @typedef {{path: string, index: number, hidden: string}} FrameOwner one of the frames that path matches */

/** @param {string} path */
function framesMatching(path) {
  return query(path).filter((element) => native(element).matches("iframe, frame"));
}

/**
 * Finds the first part of a selector that names frames, and lists them, the visible ones first.
 * @param {string} selector
 * @returns {{owners?: FrameOwner[], rest?: string}}
 */
function framesIn(selector) {
  const parts = splitScopes(selector);
  for (let count = 1; count < parts.length; count++) {
    const path = parts.slice(0, count).join(" >> ");
    const owners = framesMatching(path).slice(0, 20).map((frame, index) => ({ path, index, hidden: whyHidden(frame) }));
    if (owners.length > 0) return { owners: sortByScore(owners, ({ hidden }) => Number(!hidden)), rest: parts.slice(count).join(" >> ") };
  }
  return {};
}

/** @param {FrameOwner} owner */
function ownerElement({ path, index }) {
  return framesMatching(path).at(index);
}

/**
 * Turns a point of a frame into one of this document, at which the mouse reaches it.
 * @param {FrameOwner} owner
 * @param {Point} inner
 * @param {string} purpose as for prepare
 * @returns {Promise<Readiness>}
 */
async function reachThrough(owner, inner, purpose) {
  const frame = ownerElement(owner);
  if (!(frame instanceof HTMLElement)) return { miss: `${owner.path} has gone` };
  const place = () => {
    const box = frame.getBoundingClientRect();
    const { paddingLeft, paddingTop } = getComputedStyle(frame);
    return {
      x: box.x + ((frame.clientLeft + parseFloat(paddingLeft) + inner.x) * box.width) / frame.offsetWidth,
      y: box.y + ((frame.clientTop + parseFloat(paddingTop) + inner.y) * box.height) / frame.offsetHeight,
    };
  };
  if (purpose === "drop") return { point: place() };
  const pointOnFrame = () => (elementAt(place().x, place().y) === frame ? place() : undefined);
  // A tall frame has points that no alignment of its box brings into view.
  if (!pointOnFrame()) window.scrollBy({ top: place().y - innerHeight / 2, behavior: "instant" });
  const ready = await findClickPoint(owner.path, frame, pointOnFrame);
  // A click that this document gets has missed the frame.
  if (ready.point && purpose !== "hover" && purpose !== "drag") guardClick(undefined, frame);
  return ready;
}
