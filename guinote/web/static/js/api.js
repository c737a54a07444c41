/** Requests to the server, and the settings that it keeps: house rules, choices and drafts. */

import { language, t, useTexts } from "./words.js";

/** A refusal, worded for the user. The status is 0 if the server could not be reached. */
export class Refusal extends Error {
  /** @param {string} text @param {number} status */
  constructor(text, status) {
    super(text);
    this.status = status;
  }
}

/**
 * @param {string} path under /api/
 * @param {object} [body] makes it a POST
 * @returns {Promise<any>}
 */
export async function api(path, body) {
  const headers = { "Accept-Language": language, "Content-Type": "application/json" };
  const response = await fetch(`/api/${path}`, {
    method: body ? "POST" : "GET",
    headers,
    body: JSON.stringify(body),
  }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (response?.ok && answer) return answer;
  const silence = response
    ? t("The server could not do that. Its terminal says why.")
    : t("The computer does not answer. Start Guiñote on it again: your games are saved.");
  throw new Refusal(answer?.error ?? silence, response?.status ?? 0);
}

/** What to tell the user of something caught. Anything but a refusal is a fault of ours. @param {unknown} error */
export function reasonOf(error) {
  if (error instanceof Refusal) return error.message;
  throw error;
}

/** @param {number} milliseconds */
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** @type {Record<string, unknown>} */
let settings = {};
/** @type {Set<string>} */
const unsent = new Set();
let sending = false;

/** Fetch the texts of the language that is wanted, and the settings. */
export async function connect() {
  const answer = await api("texts");
  useTexts(answer);
  settings = { ...answer.settings, ...Object.fromEntries([...unsent].map((key) => [key, settings[key]])) };
}

/**
 * @template T
 * @param {string} key
 * @param {T} otherwise also used if what is stored is of another type
 * @returns {T}
 */
export function recall(key, otherwise) {
  if (!(key in settings) && inBrowser(key) !== null) remember(key, inBrowser(key));
  const value = settings[key] ?? null;
  return value !== null && typeof value === typeof otherwise ? /** @type {T} */ (structuredClone(value)) : otherwise;
}

/** Where 0.2 kept a setting. @param {string} key */
function inBrowser(key) {
  try {
    return JSON.parse(localStorage.getItem(`guinote.${key}`) ?? "null");
  } catch {
    return null;
  }
}

/** One request at a time, so that the last word stands. @type {(key: string, value: unknown) => Promise<void>} */
export async function remember(key, value) {
  settings[key] = structuredClone(value);
  unsent.add(key);
  if (sending) return;
  sending = true;
  for (const name of unsent) {
    unsent.delete(name);
    const lost = await api("settings", { key: name, value: settings[name] ?? null }).then(
      () => false,
      (error) => error.status === 0,
    );
    if (lost) {
      unsent.add(name);
      await sleep(2000);
    }
  }
  sending = false;
}
