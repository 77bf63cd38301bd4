/** Keeps attachments out of the way to the daemon, which reads none of them. */

const SMALL_PART_BYTES = 64 * 1024;
const HEADER_BYTES = 16 * 1024;
const BOUNDARY = /boundary\s*=\s*(?:"([^"\r\n]{1,200})"|([^\s;"]{1,200}))/gi;
const CONTAINER = /^content-type:\s*(multipart|message)\//im;
const NOT_TEXT = /^content-type:\s*(?!text\/)[\w-]+\//im;
const ATTACHED = /^content-disposition:\s*attachment/im;

/**
 * Empty each large attachment. Its headers, and every other byte of the message, stay.
 * @param {string} raw A whole message, one character a byte.
 * @returns {string}
 */
export function withoutLargeAttachments(raw) {
  const delimiters = new Set();
  for (const [, quoted, bare] of raw.matchAll(BOUNDARY)) {
    delimiters.add(`--${quoted ?? bare}`).add(`--${quoted ?? bare}--`);
  }
  let kept = "";
  let start = 0;
  for (const line of raw.matchAll(/\r?\n(--.*)/g)) {
    if (delimiters.has(line[1].trimEnd())) {
      kept += emptyIfLargeAttachment(raw.slice(start, line.index));
      start = line.index;
    }
  }
  return kept + emptyIfLargeAttachment(raw.slice(start));
}

/**
 * @param {string} part The headers and body of one MIME part.
 * @returns {string}
 */
function emptyIfLargeAttachment(part) {
  const gap = part.length > SMALL_PART_BYTES && /\n\r?\n/.exec(part.slice(0, HEADER_BYTES));
  if (!gap) {
    return part;
  }
  const headers = part.slice(0, gap.index + gap[0].length);
  const attachment = !CONTAINER.test(headers) && (NOT_TEXT.test(headers) || ATTACHED.test(headers));
  return attachment ? headers : part;
}
