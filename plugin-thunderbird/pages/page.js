/** What every page of the add-on does first. */

/* global label */

/** Give the page its direction, and each element with `data-label` its text. */
export function localize() {
  document.documentElement.lang = label("language");
  document.documentElement.dir = label("direction");
  for (const node of document.querySelectorAll("[data-label]")) {
    node.textContent = label(node.dataset.label);
  }
}

/**
 * @param {string} id
 * @param {...any} children As for `element`.
 */
export function fill(id, ...children) {
  document.getElementById(id).replaceChildren(...children.flat(Infinity).filter(Boolean));
}
