/** Runs after each of the panel's scripts, which come in any order. It starts the panel once. */

/* global startPanel */

{
  const oneOfEach = [
    "element",
    "threadView",
    "locateSentences",
    "markRanges",
    "termBars",
    "panelView",
    "startPanel",
  ];
  // The window would also answer with the message's elements of these names.
  const has = (name) => Object.hasOwn(globalThis, name);
  if (!has("panelStarted") && oneOfEach.every(has)) {
    globalThis.panelStarted = true;
    startPanel();
  }
}
