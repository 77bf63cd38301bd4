/** Looks at and acts on one document: a message with its panel, or a page of the add-on. */

/* exported attributes, click, clickText, colours, focused, highlighted, isInView, selectText,
   texts, type */

function panelRoot(document) {
  return document.querySelector(":root > div#iqe-panel")?.openOrClosedShadowRoot;
}

function scope(document) {
  return document.documentURI.startsWith("moz-extension:") ? document : panelRoot(document);
}

function find(document, selector) {
  const nodes = scope(document)?.querySelectorAll(selector) ?? [];
  return [...nodes].filter((node) => node.checkVisibility());
}

function texts(document, selector) {
  return find(document, selector).map((node) => node.textContent.replace(/[\u2068\u2069]/g, ""));
}

function attributes(document, selector, name) {
  return find(document, selector).map((node) => node.getAttribute(name));
}

function colours(document, selector) {
  const styles = find(document, selector).map((node) =>
    document.defaultView.getComputedStyle(node),
  );
  return styles.map(({ color, backgroundColor }) => [color, backgroundColor]);
}

function focused(document) {
  return scope(document).activeElement?.textContent;
}

function clickAt(document, { left, top, width, height }) {
  for (const type of ["mousemove", "mousedown", "mouseup"]) {
    const details = { clickCount: type === "mousemove" ? 0 : 1 };
    document.defaultView.synthesizeMouseEvent(type, left + width / 2, top + height / 2, details);
  }
}

/** Click with the mouse, which misses whatever is covered. Say whether there was such a thing. */
function click(document, selector, text = "") {
  const node = find(document, selector).find(
    (one) => !one.disabled && one.textContent.includes(text),
  );
  if (node) {
    node.scrollIntoView({ block: "nearest" });
    clickAt(document, node.getBoundingClientRect());
  }
  return Boolean(node);
}

function type(document, selector, text) {
  document.querySelector(selector).setUserInput(text);
}

function rangeOf(document, text) {
  const walker = document.createTreeWalker(document.body, 4);
  while (walker.nextNode()) {
    const start = walker.currentNode.data.replaceAll("\n", " ").indexOf(text);
    if (start >= 0) {
      const range = document.createRange();
      range.setStart(walker.currentNode, start);
      range.setEnd(walker.currentNode, start + text.length);
      return range;
    }
  }
  throw new Error(`The message lacks "${text}".`);
}

function clickText(document, text) {
  clickAt(document, rangeOf(document, text).getClientRects()[0]);
}

/** Select text of the message, and ask for its context menu. */
function selectText(document, text) {
  const range = rangeOf(document, text);
  document.getSelection().removeAllRanges();
  document.getSelection().addRange(range);
  const { left, top } = range.getClientRects()[0];
  document.defaultView.synthesizeMouseEvent("contextmenu", left + 4, top + 4, { button: 2 });
}

function isInView(document, text) {
  const { top, bottom } = rangeOf(document, text).getBoundingClientRect();
  return top >= 0 && bottom <= document.defaultView.innerHeight;
}

/** The text of each range of a highlight that takes up room on the screen. */
function highlighted(document, name) {
  const ranges = [];
  const highlight = document.defaultView.CSS.highlights.get(`iqe-${name}`);
  highlight?.wrappedJSObject.forEach(
    Cu.exportFunction((range) => ranges.push(Cu.unwaiveXrays(range)), document.defaultView),
  );
  return ranges
    .filter((range) => range.getBoundingClientRect().height > 0)
    .map((range) => ({
      text: String(range).replace(/\s+/g, " "),
      quoted: Boolean(range.startContainer.parentElement.closest("blockquote[type=cite]")),
    }));
}
