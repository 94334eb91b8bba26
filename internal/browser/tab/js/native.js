// DOM clobbering: <input name="matches"> hides its form's `matches` method, and named
// images, forms and frames hide members of the document. So use native() to read any
// member of the document, or of an element that may be a form.

/** @type {ProxyHandler<Node>} */
const FROM_PROTOTYPE = {
  has: (node, key) => key in Object.getPrototypeOf(node),
  get(node, key) {
    const member = Reflect.get(Object.getPrototypeOf(node), key, node);
    return typeof member === "function" ? member.bind(node) : member;
  },
};

/**
 * Returns a view of a node with only its built-in members. It may be a proxy, so do not store or compare it.
 * @template {Node} T
 * @param {T} node
 * @returns {T}
 */
function native(node) {
  return node === /** @type {Node} */ (document) || node instanceof HTMLFormElement ? /** @type {T} */ (new Proxy(node, FROM_PROTOTYPE)) : node;
}
