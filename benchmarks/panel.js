/** Runs in Thunderbird's main window for panel.py, beside the scripts of tests/support. */

/* global headerOf, inPage, messageDocument, panelRoot, pause, press, threePane */
/* exported timeCatchUp, timeOwnOverview, timeSelections */

/** Wait for the first frame in which `look` holds, and then until that frame is on the screen. */
async function painted(look) {
  while (!look()) {
    await new Promise((resolve) => window.requestAnimationFrame(resolve));
  }
  const before = window.windowUtils.lastTransactionId;
  let event;
  do {
    event = await new Promise((resolve) =>
      window.addEventListener("MozAfterPaint", resolve, { once: true }),
    );
  } while (event.transactionId <= before);
}

/** For each message, the milliseconds from selecting it to its painted "text" or "panel". */
async function timeSelections(messageIds, part, restMilliseconds) {
  const times = [];
  for (const header of messageIds.map(headerOf)) {
    const row = threePane.gDBView.findIndexOfMsgHdr(header, true);
    const earlier = messageDocument();
    const look = {
      text: (document) => document.body?.querySelector("[class^=moz-text-]")?.textContent.trim(),
      panel: (document) => panelRoot(document)?.querySelector(".chosen"),
    }[part];
    const start = window.performance.now();
    threePane.threadTree.selectedIndex = row;
    await painted(() => messageDocument() !== earlier && look(messageDocument()));
    times.push(window.performance.now() - start);
    await pause(restMilliseconds);
  }
  return times;
}

/** Milliseconds from the shortcut until the tab shows `count` messages, and all their summaries. */
async function timeCatchUp(count) {
  const watch = `
    const frame = () => new Promise((resolve) => window.requestAnimationFrame(resolve));
    const when = async (look) => {
      while (!look()) await frame();
      await frame();
      await frame();
      return Date.now();
    };
    const listed = () => document.querySelectorAll(".message").length === ${count};
    const done = () => listed() && document.getElementById("tally").ariaBusy === "false";
    return Promise.all([when(listed), when(done)]);`;
  const start = Date.now();
  press("Alt+Shift+U");
  let moments;
  while (!(moments = await inPage("catch-up", watch, []))) {
    await pause(20);
  }
  return moments.map((moment) => moment - start);
}

/** Milliseconds until Thunderbird shows its own snippets of the folder's messages, all selected. */
async function timeOwnOverview() {
  const { multiMessageBrowser } = threePane;
  const start = window.performance.now();
  threePane.threadTree.selectAll();
  await painted(
    () =>
      !multiMessageBrowser.hidden &&
      multiMessageBrowser.contentDocument.querySelector(".snippet:not(:empty)"),
  );
  return window.performance.now() - start;
}
