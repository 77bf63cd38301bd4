/**
 * Draws the panel. It runs in a message's document, where a module cannot, and may be put there
 * more than once. It sets text, never HTML.
 */

globalThis.iqePanel ??= (() => {
  const label = browser.i18n.getMessage;
  const host = document.createElement("div");
  host.id = "iqe-panel";
  // Neither the message's styles nor a reply that quotes a selection reach into a shadow root.
  const root = host.attachShadow({ mode: "closed" });

  /**
   * @param {string} tag
   * @param {...(Node|string)} children
   * @returns {HTMLElement}
   */
  function element(tag, ...children) {
    const node = document.createElement(tag);
    node.append(...children);
    return node;
  }

  /**
   * @param {import("./daemon.js").Sentence} sentence
   * @returns {HTMLElement}
   */
  function item({ text, forwarded }) {
    const words = element("bdi", text);
    return forwarded
      ? element("li", element("small", label("forwarded")), " ", words)
      : element("li", words);
  }

  /** @returns {HTMLElement} */
  function retryButton() {
    const button = element("button", label("retry"));
    button.addEventListener("click", () => {
      button.disabled = true;
      browser.runtime.sendMessage("retry");
    });
    return button;
  }

  /**
   * @param {import("./view.js").View} view
   * @returns {HTMLElement}
   */
  function panel({ sentences, notice, command, retry }) {
    const aside = element("aside");
    aside.ariaLabel = label("summary");
    aside.dir = label("@@bidi_dir");
    if (sentences) {
      aside.append(element("h2", label("summary")), element("ul", ...sentences.map(item)));
      return aside;
    }
    const words = element("p", notice);
    if (command) {
      words.append(" ", element("code", command));
    }
    aside.className = retry ? "problem" : "reason";
    aside.append(words, ...(retry ? [retryButton()] : []));
    return aside;
  }

  /** @param {{view: ?import("./view.js").View, styles: string}} order */
  function draw({ view, styles }) {
    // An earlier version of the add-on may have left its panel here.
    document.querySelector(`:root > #${host.id}`)?.remove();
    if (view) {
      root.replaceChildren(element("style", styles), panel(view));
      // Outside the body, it is no part of "Select All" and shifts none of the message's selectors.
      document.body.before(host);
    }
  }

  browser.runtime.onConnect.addListener((port) => {
    port.onMessage.addListener(draw);
    port.postMessage("ready");
  });
  return true;
})();
