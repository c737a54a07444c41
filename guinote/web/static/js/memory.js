/** What this browser remembers between visits: choices and drafts, but no game, which the server keeps. */

/** Stands in where the browser refuses storage. @type {Map<string, string>} */
const session = new Map();

/**
 * @template T
 * @param {string} key
 * @param {T} otherwise also used if what is stored is of another type
 * @returns {T}
 */
export function recall(key, otherwise) {
  try {
    const value = JSON.parse(session.get(key) ?? localStorage.getItem(`guinote.${key}`) ?? "null");
    return value !== null && typeof value === typeof otherwise ? value : otherwise;
  } catch {
    return otherwise;
  }
}

/** @type {(key: string, value: unknown) => void} */
export function remember(key, value) {
  try {
    localStorage.setItem(`guinote.${key}`, JSON.stringify(value));
  } catch {
    session.set(key, JSON.stringify(value));
  }
}
