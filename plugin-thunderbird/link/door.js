/** The way to iqe-daemon by loopback HTTP, for a Thunderbird that cannot start the bridge. */

const CODE = /^(\d{4,5})(?:-[A-Z0-9]{4}){3}$/;
const PAIRING_PATIENCE_MS = 30_000;

/** @typedef {import("./daemon.js").Reply} Reply */

/**
 * @param {number} port
 * @param {string} route
 * @param {object} body
 * @param {number} patience In milliseconds.
 * @param {Record<string, string>} [headers]
 * @returns {Promise<Reply>}
 */
async function post(port, route, body, patience, headers = {}) {
  try {
    const response = await fetch(`http://127.0.0.1:${port}${route}`, {
      method: "POST",
      headers: { "Content-Type": "application/json", ...headers },
      body: JSON.stringify(body),
      credentials: "omit",
      // Whatever listens there must not be able to send mail on to another host.
      redirect: "error",
      signal: AbortSignal.timeout(patience),
    });
    return response.status === 401 ? { error: "not paired" } : await response.json();
  } catch {
    return { error: "not running" };
  }
}

/**
 * While the daemon is down, any program may take its port. So whatever listens there has to sign a
 * fresh challenge with the secret's hash before it is sent the secret, or any mail.
 * @param {number} port
 * @param {string} secret
 * @param {number} patience In milliseconds.
 * @returns {Promise<?Reply>} The fault, or null if the listener knows the secret.
 */
async function doubtAbout(port, secret, patience) {
  const challenge = crypto.randomUUID();
  const reply = await post(port, "/prove", { challenge }, patience);
  if (!Array.isArray(reply?.proofs)) {
    // Nothing that a stranger says is shown.
    return { error: "not running" };
  }
  const encoder = new TextEncoder();
  const hash = await crypto.subtle.digest("SHA-256", encoder.encode(secret));
  const hmac = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", hash, hmac, false, ["sign"]);
  const proof = new Uint8Array(await crypto.subtle.sign(hmac, key, encoder.encode(challenge)));
  return reply.proofs.includes(proof.toHex()) ? null : { error: "not paired" };
}

/**
 * @param {{port: number, token: string}} pairing
 * @param {object} request
 * @param {number} patience In milliseconds.
 * @returns {Promise<Reply>}
 */
export async function sendToDoor({ port, token }, request, patience) {
  return (
    (await doubtAbout(port, token, patience)) ??
    post(port, "/bridge", request, patience, { Authorization: `Bearer ${token}` })
  );
}

/**
 * @param {string} typed A pairing code, in any case, with any dashes or spaces between its parts.
 * @returns {Promise<{pairing?: {port: number, token: string}, error?: string, detail?: string}>}
 */
export async function pair(typed) {
  const code = (typed.toUpperCase().match(/[A-Z0-9]+/g) ?? []).join("-");
  const port = Number(CODE.exec(code)?.[1]);
  if (!(port >= 1024 && port <= 65535)) {
    return { error: "not a code" };
  }
  const { token, error, detail } =
    (await doubtAbout(port, code.replaceAll("-", ""), PAIRING_PATIENCE_MS)) ??
    (await post(port, "/pair", { code }, PAIRING_PATIENCE_MS));
  if (token) {
    return { pairing: { port, token } };
  }
  return { error: error === "not paired" ? "wrong code" : (error ?? "not running"), detail };
}
