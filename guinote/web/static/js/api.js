/** Requests to the server. */

import { language, t } from "./words.js";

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
  throw new Refusal(answer?.error ?? t(response ? "error.server" : "error.unreachable"), response?.status ?? 0);
}

/** What to tell the user of something caught. Anything but a refusal is a fault of ours. @param {unknown} error */
export function reasonOf(error) {
  if (error instanceof Refusal) return error.message;
  throw error;
}

/** @param {number} milliseconds */
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
