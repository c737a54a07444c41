/** Following a job on the server: its progress, a way to cancel it, and how it ended. */

import { api, reasonOf, Refusal, sleep } from "../api.js";
import { button, fill, h } from "../dom.js";
import { t } from "../words.js";
import { alertBox, copyable, warningBoxes } from "./controls.js";

/** A place on a screen for one job at a time. */
export class JobPanel {
  node = h("div", { class: "job", "aria-live": "polite" });
  /** @type {{id?: string} | null} */
  #current = null;

  /** @param {AbortSignal} signal */
  constructor(signal, cancellable = true) {
    this.cancellable = cancellable;
    // The job goes on: asking the same again, as a screen does when it is come back to, finds it.
    signal.addEventListener("abort", () => (this.#current = null));
  }

  /** Scroll to its first line, unless that is well in sight. */
  reveal() {
    const { top } = this.node.getBoundingClientRect();
    if (top < 0 || top > 0.4 * innerHeight) this.node.scrollIntoView({ block: "start" });
  }

  /** Empty the panel, and stop what it was waiting for. */
  clear() {
    if (this.#current?.id && this.cancellable) cancel(this.#current.id);
    this.#current = null;
    fill(this.node);
  }

  /**
   * Only the server says that a job is cancelled, and a poll that is lost is tried again.
   * @param {string} path that starts the job
   * @param {object} question
   * @param {(result: any) => (Node | false)[]} draw
   * @returns {Promise<boolean>} false if it was refused, failed or was cancelled
   */
  async run(path, question, draw) {
    this.clear();
    const mine = (this.#current = /** @type {{id?: string}} */ ({}));
    const [bar, label] = [
      h("progress", { "aria-label": t("How far it has got") }),
      h("span", {}, t("Working it out…")),
    ];
    let [cancelling, ahead, silent] = [false, "", false];
    const stop = button(t("Cancel"), () => (cancelling = true), { hidden: !this.cancellable, "data-key": "cancel" });
    const skip = button(t("Cancel that one"), () => cancel(ahead), { hidden: true });
    fill(this.node, h("div", { class: "working" }, label, bar, skip, stop));
    try {
      /** @type {Job} */
      let job = await api(path, question);
      const { command } = job;
      mine.id = job.id;
      if (!this.#current && this.node.isConnected && this.cancellable) cancel(job.id);
      for (let wait = 60; this.#current === mine && ["waiting", "running"].includes(job.state); wait += 30) {
        const doing = job.behind ? t("Waiting for {what}…", { what: job.behind.label }) : t("Working it out…");
        const text = silent ? t("The computer does not answer. Still trying…") : doing;
        if (label.textContent !== text) label.textContent = text;
        [ahead, bar.hidden, skip.hidden] = [
          job.behind?.id ?? "",
          Boolean(job.behind),
          !(job.behind && this.cancellable),
        ];
        if (job.progress) bar.value = job.progress;
        await sleep(Math.min(wait, 400));
        const news = await (cancelling ? api(`jobs/${job.id}/cancel`, {}) : api(`jobs/${job.id}`)).catch((error) => {
          if (!(error instanceof Refusal) || error.status) throw error;
        });
        [job, silent] = [news ?? job, !news];
      }
      if (this.#current !== mine) return !this.node.isConnected;
      this.#current = null;
      const repeat =
        command && h("details", {}, h("summary", {}, t("To repeat it in a terminal")), copyable("", command));
      if (job.state === "done") fill(this.node, draw(job.result), warningBoxes(job.warnings), repeat);
      else fill(this.node, job.error ? alertBox(job.error) : h("p", { class: "faint" }, t("Cancelled.")));
      return job.state === "done";
    } catch (error) {
      const reason = reasonOf(error);
      if (this.#current === mine) fill(this.node, alertBox(reason));
      return false;
    }
  }
}

/** @param {string} id */
const cancel = (id) => api(`jobs/${id}/cancel`, {}).catch(reasonOf);
