// A form's fields hide its members of the same name, such as `matches` or `parentNode`.
// Named images, forms and frames do that to the document's. So every member of
// the document, or of an element that may be a form, is read through native.

/** @type {ProxyHandler<Node>} */
const FROM_PROTOTYPE = {
  has: (node, key) => key in Object.getPrototypeOf(node),
  get(node, key) {
    const member = Reflect.get(Object.getPrototypeOf(node), key, node);
    return typeof member === "function" ? member.bind(node) : member;
  },
};

/**
 * Gives a view of a node that has only the browser's own members. It is not the node, so do not keep it.
 * @template {Node} T
 * @param {T} node
 * @returns {T}
 */
function native(node) {
  return node === /** @type {Node} */ (document) || node instanceof HTMLFormElement ? /** @type {T} */ (new Proxy(node, FROM_PROTOTYPE)) : node;
}
