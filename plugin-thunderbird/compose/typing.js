/** Runs in a draft's document, and says when the user pauses. It reads and changes nothing. */

{
  const PAUSE_MS = 700;
  const tell = () => browser.runtime.sendMessage({ type: "asks" }).catch(console.debug);
  let timer = setTimeout(tell, PAUSE_MS);
  const changes = { subtree: true, childList: true, characterData: true };
  new MutationObserver(() => {
    clearTimeout(timer);
    timer = setTimeout(tell, PAUSE_MS);
  }).observe(document, changes);
}
