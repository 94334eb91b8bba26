// The in-page part of a step: finding the element, and preparing it for input from Go.

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{miss?: string, point?: Point, needsTyping?: boolean, takesMany?: boolean}} Readiness */

/**
 * @param {"hover" | "click" | "check" | "uncheck" | "focus" | "fill" | "type" | "select" | "upload" | "drag" | "drop"} action what the step needs of the element
 * @param {string} selector
 * @returns {Promise<Readiness>}
 */
async function prepare(action, selector, value = "") {
  hideViteOverlay();
  if (action !== "drop") restartWatch();
  const matches = query(selector);
  if (matches.length === 0) return { miss: noMatchMiss(selector) };
  const element = matches.find(isVisible) ?? matches.find((match) => !whyHidden(match, true)) ?? matches[0];
  lastFileInput = action === "upload" ? fileInputOf(element) : undefined;
  if (lastFileInput) return isEnabled(lastFileInput) ? { takesMany: lastFileInput.hasAttribute("multiple") } : { miss: `${selector} is disabled` };
  const isToggle = action === "check" || action === "uncheck";
  const clickTarget = isToggle ? clickTargetOf(element) : element;
  const hidden = whyHidden(clickTarget, true);
  if (hidden) return { miss: `${selector} is hidden (${hidden})` };
  if (action === "drop") return findDropPoint(element);
  const control = controlOf(element);
  if (isToggle && !native(control).matches("[type=checkbox], [type=radio], [aria-checked]")) {
    return { miss: `${selector} is ${nameOf(control)}, not a checkbox or radio button` };
  }
  if (isToggle && isChecked(control) === (action === "check")) return {};
  if (action !== "hover" && !isEnabled(control)) return { miss: `${selector} is disabled` };
  if (action === "fill") return prepareFill(selector, control, value);
  if (action === "type") return prepareTyping(selector, control);
  if (action === "select") return selectOption(selector, control, value);
  if (action === "focus") return focusOn(selector, control);
  const ready = await findClickPoint(selector, clickTarget);
  if (ready.point && action === "drag") watchDrag(element);
  else if (ready.point && action !== "hover") guardClick(clickTarget, control);
  return ready;
}

/** @type {Element | undefined} */
let lastFileInput;

/**
 * Returns the file input that an element is, labels or alone holds. It is often hidden.
 * @param {Element} element
 */
function fileInputOf(element) {
  const inputs = [controlOf(element), ...elementsUnder([element])].filter((inner) => native(inner).matches("input[type=file]"));
  return new Set(inputs).size === 1 ? inputs[0] : undefined;
}

/**
 * Puts the caret after a field's text, unless an earlier step has placed it.
 * @param {string} selector
 * @param {Element} field
 * @returns {Readiness}
 */
function prepareTyping(selector, field) {
  if (native(field).matches("input[readonly], textarea[readonly]")) return { miss: `${selector} is read-only` };
  if (!native(field).matches(":read-write, :focus-within, input, select, [tabindex], body")) return { miss: `${selector} is ${nameOf(field)}, which takes no text` };
  const hadFocus = native(field).matches(":focus-within");
  const focus = focusOn(selector, field);
  if (!focus.miss && !hadFocus) getSelection()?.modify("move", "forward", "documentboundary");
  return focus;
}

/** @type {CSSStyleSheet | undefined} */
let overlayStyle;

/** Vite 8.4 shows its overlay on all open pages when one breaks, which would block clicks. Go decides whose error it is. */
function hideViteOverlay() {
  if (overlayStyle) return;
  overlayStyle = new CSSStyleSheet();
  overlayStyle.replaceSync("vite-error-overlay { display: none !important }");
  native(document).adoptedStyleSheets.push(overlayStyle);
}

/**
 * Returns the label of a styled checkbox, whose input is hidden, or else the element.
 * @param {Element} element
 */
function clickTargetOf(element) {
  const isUsable = isVisible(element) && native(element).getBoundingClientRect().width > 1;
  return isUsable || !(element instanceof HTMLInputElement) ? element : (labelElements(element).find(isVisible) ?? element);
}

/**
 * @param {string} selector
 * @param {Element} element
 * @returns {Readiness}
 */
function focusOn(selector, element) {
  if (element instanceof HTMLElement) native(element).focus();
  const hasFocus = native(element).matches(":focus-within, body");
  return hasFocus ? {} : { miss: `${selector} does not take the focus; a dialog may hold it` };
}

/**
 * Selects a field's text, so that what Go types replaces it.
 * @param {string} selector
 * @param {Element} field
 * @param {string} value
 * @returns {Readiness}
 */
function prepareFill(selector, field, value) {
  const isField = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  const takesText = isField ? !/^(checkbox|radio|file|button|submit|reset|image)$/.test(field.type) : native(field).matches(":read-write");
  if (!takesText) return { miss: `${selector} is ${nameOf(field)}, which takes no text` };
  if (isField && field.readOnly) return { miss: `${selector} is read-only` };
  const focus = focusOn(selector, field);
  if (focus.miss) return focus;
  if (isField && /^(date|time|datetime-local|month|week|color|range)$/.test(field.type)) {
    // Use the prototype's setter: React 19 ignores a value set through its own.
    Reflect.set(HTMLInputElement.prototype, "value", value, field);
    return field.value === value.toLowerCase() || field.value === value
      ? dispatchChange(field)
      : { miss: `${selector} is a ${field.type} field, which refuses ${quote(value)}` };
  }
  if (isField) field.select();
  else getSelection()?.selectAllChildren(field);
  return { needsTyping: true };
}

/**
 * @param {string} selector
 * @param {Element} list
 * @param {string} wanted an option's value or label
 * @returns {Readiness}
 */
function selectOption(selector, list, wanted) {
  if (!(list instanceof HTMLSelectElement)) return { miss: `${selector} is ${nameOf(list)}, not a select; click it, then its option` };
  const options = [...list.options];
  const option = options.find(({ value }) => value === wanted) ?? options.find(({ label }) => collapseSpace(label) === collapseSpace(wanted));
  if (!option) {
    const labels = options.map(({ label }) => quote(collapseSpace(label)));
    return { miss: `${selector} has no option ${quote(wanted)}; it has ${listFew(labels, 8) || "none"}` };
  }
  if (!isEnabled(option)) return { miss: `the option ${quote(wanted)} of ${selector} is disabled` };
  list.focus();
  option.selected = true;
  return dispatchChange(list);
}

/**
 * @param {Element} control
 * @returns {Readiness}
 */
function dispatchChange(control) {
  for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  return {};
}
