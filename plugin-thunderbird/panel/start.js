/** Ends the panel's joined script, which may be injected twice. It starts the panel once. */

/* global startPanel */

// The window would also answer with a message's element of this name.
if (!Object.hasOwn(globalThis, "panelStarted")) {
  globalThis.panelStarted = true;
  startPanel();
}
