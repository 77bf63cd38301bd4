/** Colours sentences in the message. Highlights leave its DOM, and so every quote of it, alone. */

/* exported clearMarks, markHeat, markRanges, scrollToRange */

/**
 * @param {string} name A highlight of document.css, without its prefix.
 * @param {(?Range)[]} ranges
 */
function markRanges(name, ranges) {
  const highlight = new Highlight(...ranges.filter(Boolean));
  highlight.priority = name === "current" ? 1 : 0;
  CSS.highlights.set(`iqe-${name}`, highlight);
}

/** A message has no script, so every highlight is the add-on's. */
function clearMarks() {
  CSS.highlights.clear();
}

/**
 * Scores bunch up, so the five shades go by rank.
 * @param {{rank: number}[]} sentences
 * @param {(?Range)[]} ranges
 */
function markHeat(sentences, ranges) {
  const SHADES = 5;
  const shadeOf = ({ rank }) => SHADES - Math.floor((SHADES * (rank - 1)) / sentences.length);
  for (let shade = 1; shade <= SHADES; shade++) {
    markRanges(
      `heat-${shade}`,
      ranges.filter((_, index) => shadeOf(sentences[index]) === shade),
    );
  }
}

/** @param {Range} range It is brought into view unless it is there already. */
function scrollToRange(range) {
  const { top, bottom } = range.getBoundingClientRect();
  if (top < 0 || bottom > window.innerHeight) {
    const calm = window.matchMedia("(prefers-reduced-motion)").matches;
    window.scrollBy({ top: top - window.innerHeight / 3, behavior: calm ? "instant" : "smooth" });
  }
}
