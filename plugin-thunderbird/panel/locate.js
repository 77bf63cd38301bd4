/**
 * Finds sentences in the displayed message. Thunderbird rewraps text, hides quote marks and may
 * show the HTML twin of the part that was read, so only letters and digits are compared.
 */

/* exported locateSentences */

/**
 * @param {string} text
 * @returns {boolean}
 */
function isAscii(text) {
  return !/[\x80-\uffff]/.test(text);
}

/**
 * @param {string} text
 * @returns {string} Its letters and digits, without case or accents.
 */
function lettersOf(text) {
  if (isAscii(text)) {
    return text.toLowerCase().replace(/[^a-z\d]+/g, "");
  }
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "")
    .replaceAll("ς", "σ");
}

/**
 * @typedef {{node: Text, from: number, to: number, at: number, quoted: boolean}} Word
 * @typedef {{letters: string, starts: Map<number, Word>, ends: Map<number, Word>}} VisibleText
 */

/** @returns {VisibleText} The body's letters, and the words that start and end at each place. */
function readVisibleText() {
  const MOST_LETTERS = 500_000;
  const text = { letters: "", starts: new Map(), ends: new Map() };
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node; text.letters.length < MOST_LETTERS && (node = walker.nextNode());) {
    const { data, parentElement } = node;
    if (!data.trim() || !parentElement.checkVisibility({ visibilityProperty: true })) {
      continue;
    }
    const quoted = Boolean(
      parentElement.closest("blockquote[type=cite], blockquote[class*=quote]"),
    );
    // Each message's document compiles its patterns anew, and Unicode's classes are slow to compile.
    const ascii = isAscii(data);
    const words = ascii ? /[a-z\d]+/gi : /[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu;
    for (let match; (match = words.exec(data));) {
      const { 0: word, index } = match;
      const entry = { node, from: index, to: index + word.length, at: text.letters.length, quoted };
      text.letters += ascii || isAscii(word) ? word.toLowerCase() : lettersOf(word);
      text.starts.set(entry.at, entry);
      text.ends.set(text.letters.length, entry);
    }
  }
  return text;
}

/**
 * @param {VisibleText} text
 * @param {string} letters
 * @returns {number[]} The first places at which whole words spell these letters.
 */
function placesOf(text, letters) {
  const MOST_TRIES = 200;
  const places = [];
  let at = letters ? text.letters.indexOf(letters) : -1;
  for (let tries = 0; at >= 0 && tries < MOST_TRIES; tries++) {
    if (text.starts.has(at) && text.ends.has(at + letters.length)) {
      places.push(at);
    }
    at = text.letters.indexOf(letters, at + 1);
  }
  return places;
}

/**
 * The twins of a message differ where one spells out a link or an image. So follow runs of the
 * sentence's words, each soon after the last, and accept them if they make up most of it.
 * @param {VisibleText} text
 * @param {string} sentence
 * @returns {[number, number][]}
 */
function looseSpansOf(text, sentence) {
  const [RUN_WORDS, LONGEST_GAP, LEAST_SHARE, MOST_WORDS] = [3, 150, 0.7, 200];
  const prose = sentence.replace(/<[^<>\s]+>|\[(?:image|cid):[^\]]*\]|\bhttps?:\S+/g, " ");
  const words = prose.split(/\s+/, MOST_WORDS).map(lettersOf).filter(Boolean);
  const runs = words.map((_, index) => words.slice(index, index + RUN_WORDS).join(""));
  const opening = runs.slice(0, RUN_WORDS + 1).findIndex((run) => placesOf(text, run).length > 0);
  const spans = [];
  for (const start of opening < 0 ? [] : placesOf(text, runs[opening])) {
    let [end, matched] = [start, 0];
    for (let index = opening; index < words.length; index++) {
      const ahead = text.letters.slice(end, end + LONGEST_GAP + runs[index].length);
      const gap = ahead.startsWith(words[index]) ? 0 : ahead.indexOf(runs[index]);
      if (gap >= 0 && text.ends.has(end + gap + words[index].length)) {
        end += gap + words[index].length;
        matched += words[index].length;
      }
    }
    if (matched >= LEAST_SHARE * words.join("").length) {
      spans.push([start, end]);
    }
  }
  return spans;
}

/**
 * @param {Word} first
 * @param {Word} last
 * @param {string} sentence
 * @returns {Range} From one word to the other, with the sentence's opening and closing marks.
 */
function rangeOver(first, last, sentence) {
  const opening = /^[^\p{L}\p{N}]{0,8}/u.exec(sentence)[0];
  const closing = /[^\p{L}\p{N}\p{M}]{0,8}$/u.exec(sentence)[0];
  const range = document.createRange();
  range.setStart(
    first.node,
    first.from - (first.node.data.endsWith(opening, first.from) ? opening.length : 0),
  );
  range.setEnd(
    last.node,
    last.to + (last.node.data.startsWith(closing, last.to) ? closing.length : 0),
  );
  return range;
}

/**
 * @param {{text: string, forwarded?: boolean}[]} sentences In reading order.
 * @returns {(?Range)[]} Of several places, each gets the next one that is no quote.
 */
function locateSentences(sentences) {
  const text = readVisibleText();
  let cursor = 0;
  return sentences.map(({ text: sentence, forwarded }) => {
    const letters = lettersOf(sentence);
    const isOwn = ([start]) => forwarded || !text.starts.get(start).quoted;
    let spans = placesOf(text, letters).map((at) => [at, at + letters.length]);
    if (!spans.some(isOwn)) {
      spans = spans.concat(looseSpansOf(text, sentence));
    }
    const likely = spans.some(isOwn) ? spans.filter(isOwn) : spans;
    const span = likely.find(([start]) => start >= cursor) ?? likely[0];
    if (!span) {
      return null;
    }
    cursor = span[1];
    return rangeOver(text.starts.get(span[0]), text.ends.get(span[1]), sentence);
  });
}
