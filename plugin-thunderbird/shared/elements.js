/**
 * Builds what the panel and the pages show. It sets text, never HTML. A message's document cannot
 * load modules, so this is a plain script; it declares only functions, and may run twice.
 */

/* exported askBackground, button, counted, directionOf, element, iconButton, label, nameOf,
   problemView, reasonText, shortDate, tag */

/**
 * @param {string} key
 * @param {...string} values
 * @returns {string}
 */
function label(key, ...values) {
  if (values.length > 0) {
    return browser.i18n.getMessage(key, values);
  }
  label.known ??= new Map();
  if (!label.known.has(key)) {
    label.known.set(key, browser.i18n.getMessage(key));
  }
  return label.known.get(key);
}

/**
 * @param {string} key It has a form for each plural category of the language, as `key_one`.
 * @param {number} count
 * @returns {string}
 */
function counted(key, count) {
  counted.rules ??= new Intl.PluralRules(label("language"));
  const category = counted.rules.select(count);
  const number = count.toLocaleString();
  return label(`${key}_${category}`, number) || label(`${key}_other`, number);
}

/**
 * @param {string} type One of the services of background/main.js.
 * @param {object} [fields]
 * @returns {Promise<any>}
 */
function askBackground(type, fields = {}) {
  return browser.runtime.sendMessage({ type, ...fields });
}

/**
 * @param {string} name A tag, and its classes after dots.
 * @param {Record<string, any>} [attributes] Those that are undefined are left out.
 * @param {...any} children Nodes, texts and lists of them; whatever is falsy is left out.
 * @returns {HTMLElement}
 */
function element(name, attributes = {}, ...children) {
  const [tagName, ...classes] = name.split(".");
  const node = document.createElement(tagName);
  if (classes.length > 0) {
    node.className = classes.join(" ");
  }
  for (const attribute in attributes) {
    if (attributes[attribute] !== undefined) {
      node.setAttribute(attribute, attributes[attribute]);
    }
  }
  appendTo(node, children);
  return node;
}

/**
 * @param {HTMLElement} node
 * @param {any[]} children As for `element`.
 */
function appendTo(node, children) {
  for (const child of children) {
    if (Array.isArray(child)) {
      appendTo(node, child);
    } else if (child) {
      node.append(child);
    }
  }
}

/**
 * @param {string} classes As for `element`, without the tag.
 * @param {Record<string, any>} attributes
 * @param {() => void} action
 * @param {...any} children
 * @returns {HTMLButtonElement}
 */
function button(classes, attributes, action, ...children) {
  const node = element(`button${classes}`, { type: "button", ...attributes }, ...children);
  node.addEventListener("click", () => node.getAttribute("aria-disabled") !== "true" && action());
  return node;
}

/**
 * @param {"fold"|"less"|"more"|"reject"} name
 * @param {string} title
 * @param {Record<string, any>} attributes
 * @param {() => void} action
 * @returns {HTMLButtonElement}
 */
function iconButton(name, title, attributes, action) {
  const paths = {
    fold: "M4 6l4 4 4-4",
    less: "M3.5 8h9",
    more: "M3.5 8h9M8 3.5v9",
    reject: "M4.5 4.5l7 7M11.5 4.5l-7 7",
  };
  const [svg, path] = ["svg", "path"].map((tagName) =>
    document.createElementNS("http://www.w3.org/2000/svg", tagName),
  );
  path.setAttribute("d", paths[name]);
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("aria-hidden", "true");
  svg.append(path);
  return button(`.icon.${name}`, { title, "aria-label": title, ...attributes }, action, svg);
}

/**
 * @param {"ask"|"forwarded"|"taught"} kind
 * @returns {(HTMLElement|string)[]} A small label, to stand before a sentence.
 */
function tag(kind) {
  return [element(`span.tag.${kind}`, {}, label(`tag_${kind}`)), " "];
}

/**
 * @param {string} text
 * @returns {"ltr"|"rtl"} Unlike dir="auto", it is not swayed by a tag before the text.
 */
function directionOf(text) {
  const rightToLeft = /^\P{L}*[\p{sc=Hebrew}\p{sc=Arabic}\p{sc=Syriac}\p{sc=Thaana}]/u;
  return rightToLeft.test(text) ? "rtl" : "ltr";
}

/**
 * @param {string} author As in "Robin Example <robin@example.org>".
 * @returns {string}
 */
function nameOf(author) {
  return (
    author
      .replace(/<[^<>]*>$/, "")
      .trim()
      .replace(/^"(.*)"$/, "$1") || author
  );
}

/**
 * @param {Date|string|null} moment
 * @returns {?HTMLElement} Today's time, this year's day, or else a whole date.
 */
function shortDate(moment) {
  const [date, now] = [new Date(moment ?? NaN), new Date()];
  if (Number.isNaN(date.getTime())) {
    return null;
  }
  // Making a format takes far longer than using it.
  shortDate.formats ??= [
    { timeStyle: "short" },
    { month: "short", day: "numeric" },
    { dateStyle: "medium" },
  ].map((options) => new Intl.DateTimeFormat(undefined, options));
  const [time, day, whole] = shortDate.formats;
  const thisYear = date.getFullYear() === now.getFullYear() ? day : whole;
  const format = date.toDateString() === now.toDateString() ? time : thisYear;
  return element("time", { datetime: date.toISOString() }, format.format(date));
}

/**
 * @param {string} reason Why a message has no summary; a newer daemon may have new ones.
 * @returns {string}
 */
function reasonText(reason) {
  return label(`reason_${reason.replaceAll(" ", "_")}`) || label("otherReason", reason);
}

/**
 * @param {import("../link/problems.js").Problem} problem
 * @param {...HTMLElement} buttons
 * @returns {HTMLElement}
 */
function problemView({ notice, command }, ...buttons) {
  const words = element(
    "p",
    {},
    notice,
    command && [" ", element("code", { dir: "ltr" }, command)],
  );
  return element("div.problem", { role: "status" }, words, element("div.buttons", {}, buttons));
}
