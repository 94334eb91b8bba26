// The inspection of a page at the end of a visit.

/** @type {Record<string, (all: Element[]) => string>} Each file in rules/ adds a function that returns a message, or "". */
const rules = {};

/** @param {string[]} names the rules to run */
function inspect(names) {
  const all = elementsIn();
  return {
    overlay: errorOverlay(),
    findings: Object.fromEntries(names.map((name) => [name, rules[name](all)])),
    brokenImages: brokenImages(all),
    hints: hints(all),
  };
}

/** @param {Element[]} all */
function brokenImages(all) {
  return all
    .filter((element) => element instanceof HTMLImageElement)
    .filter((image) => image.complete && image.naturalWidth === 0 && image.currentSrc && image.checkVisibility())
    .slice(0, 50)
    .map((image) => ({ url: image.currentSrc.slice(0, 2000), name: nameOf(image) }));
}

/**
 * Lists what the page tells its user about a failure: alerts and invalid fields.
 * @param {Element[]} all
 */
function hints(all) {
  const alerts = innermost(all.filter((element) => native(element).matches("[role=alert], .error, .errorlist, .alert, .flash") && textOf(element)));
  const invalid = all.filter((element) => "validationMessage" in native(element) && native(element).matches(":user-invalid"));
  return [
    ...alerts.filter(isVisible).map((alert) => `${nameOf(alert)} says ${quote(textOf(alert))}`),
    ...invalid.map((field) => `${nameOf(field)} is invalid: ${quote(/** @type {HTMLInputElement} */ (field).validationMessage)}`),
  ].slice(0, 3);
}
