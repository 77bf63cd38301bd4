/** Sorts the catch-up tab's messages into threads. */

/** @typedef {import("../background/catch-up.js").Entry} Entry */

/**
 * @param {Entry[]} thread
 * @returns {number}
 */
export function askCount(thread) {
  return thread.reduce((sum, { gist }) => sum + (gist?.asks.length ?? 0), 0);
}

/**
 * The daemon knows the threads of stored mail. Other mail goes by its subject.
 * @param {Entry[]} entries Newest first.
 * @returns {Entry[][]} Threads with asks, then the others, newest first; in each, oldest first.
 */
export function threadsOf(entries) {
  const stored = entries.filter(({ gist }) => gist?.thread !== undefined);
  const known = new Map(stored.toReversed().map(({ topic, gist }) => [topic, gist.thread]));
  const keyOf = ({ id, topic, gist }) =>
    gist?.thread ?? (topic ? (known.get(topic) ?? `subject ${topic}`) : `alone ${id}`);
  return [...Map.groupBy(entries, keyOf).values()]
    .map((thread) => thread.reverse())
    .sort((a, b) => Math.sign(askCount(b)) - Math.sign(askCount(a)));
}
