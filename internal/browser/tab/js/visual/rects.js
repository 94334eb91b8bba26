// Rectangles, in the coordinates of the viewport as it was scrolled at the survey.

/** @typedef {{left: number, top: number, right: number, bottom: number}} Rect */
/** @typedef {"left" | "top" | "right" | "bottom"} Side */

/** @type {Side[]} */
const SIDES = ["bottom", "right", "left", "top"];

/**
 * Copies a DOMRect, whose getters are slow.
 * @param {Rect} rect
 * @returns {Rect}
 */
function plainRect({ left, top, right, bottom }) {
  return { left, top, right, bottom };
}

/** @param {Rect} rect */
function widthOf(rect) {
  return rect.right - rect.left;
}

/** @param {Rect} rect */
function heightOf(rect) {
  return rect.bottom - rect.top;
}

/** @param {Rect} rect */
function areaOf(rect) {
  return Math.max(widthOf(rect), 0) * Math.max(heightOf(rect), 0);
}

/** @param {Rect} rect */
function centerOf(rect) {
  return { x: (rect.left + rect.right) / 2, y: (rect.top + rect.bottom) / 2 };
}

/**
 * @param {Rect} a
 * @param {Rect} b
 * @returns {Rect} with a negative width or height if they are apart
 */
function intersection(a, b) {
  return { left: Math.max(a.left, b.left), top: Math.max(a.top, b.top), right: Math.min(a.right, b.right), bottom: Math.min(a.bottom, b.bottom) };
}

/**
 * Returns the share of a rectangle that lies in another, from 0 to 1.
 * @param {Rect} rect
 * @param {Rect} outer
 */
function shareIn(rect, outer) {
  return areaOf(intersection(rect, outer)) / (areaOf(rect) || 1);
}

/**
 * @param {Rect} outer
 * @param {Rect} inner
 */
function encloses(outer, inner, slack = 2) {
  return inner.left >= outer.left - slack && inner.right <= outer.right + slack && inner.top >= outer.top - slack && inner.bottom <= outer.bottom + slack;
}

/**
 * @param {Rect} rect
 * @param {{x: number, y: number}} point
 */
function hasPoint(rect, { x, y }) {
  return x >= rect.left && x <= rect.right && y >= rect.top && y <= rect.bottom;
}

/**
 * Returns how far a rectangle passes one side of another.
 * @param {Rect} rect
 * @param {Rect} outer
 * @param {Side} side
 */
function excess(rect, outer, side) {
  return side === "left" || side === "top" ? outer[side] - rect[side] : rect[side] - outer[side];
}

/** @param {Side} side */
function isSideways(side) {
  return side === "left" || side === "right";
}

/**
 * Returns a rectangle's length towards a side.
 * @param {Rect} rect
 * @param {Side} side
 */
function extent(rect, side) {
  return isSideways(side) ? widthOf(rect) : heightOf(rect);
}

/**
 * Finds the things near a rectangle without comparing it with all.
 * @template T
 */
class CellIndex {
  /**
   * @param {number} width of a cell
   * @param {number} height
   */
  constructor(width, height) {
    this.width = width;
    this.height = height;
    /** @type {Map<number, T[]>} */
    this.cells = new Map();
  }

  /**
   * Lists the cells that a rectangle touches. The columns repeat, which bounds their number.
   * @param {Rect} rect
   */
  cellsAt(rect) {
    const COLUMNS = 64,
      MAX_ROWS = 4096;
    const left = Math.floor(rect.left / this.width),
      top = Math.floor(rect.top / this.height);
    const right = Math.min(rect.right / this.width, left + COLUMNS - 1),
      bottom = Math.min(rect.bottom / this.height, top + MAX_ROWS);
    const found = [];
    for (let row = top; row <= bottom; row++) {
      for (let column = left; column <= right; column++) {
        const key = row * COLUMNS + (column & (COLUMNS - 1));
        let cell = this.cells.get(key);
        if (!cell) this.cells.set(key, (cell = []));
        found.push(cell);
      }
    }
    return found;
  }
}
