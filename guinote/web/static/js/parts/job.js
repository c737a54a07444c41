/** Following a job on the server: its progress, a way to cancel it, and how it ended. */

import { api, reasonOf, sleep } from "../api.js";
import { button, fill, h } from "../dom.js";
import { t } from "../words.js";
import { alertBox, copyable, warningBoxes } from "./controls.js";

/** A place on a screen for one job at a time. */
export class JobPanel {
  node = h("div", { class: "job", "aria-live": "polite" });
  /** @type {{id?: string} | null} */
  #current = null;

  /** @param {AbortSignal} signal */
  constructor(signal) {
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
    if (this.#current?.id) api(`jobs/${this.#current.id}/cancel`, {}).catch(reasonOf);
    this.#current = null;
    fill(this.node);
  }

  /**
   * @param {string} path that starts the job
   * @param {object} question
   * @param {(result: any) => (Node | false)[]} draw
   * @returns {Promise<boolean>} false if it was refused, failed or was cancelled
   */
  async run(path, question, draw) {
    this.clear();
    const mine = (this.#current = /** @type {{id?: string}} */ ({}));
    const [bar, label] = [h("progress", { "aria-label": t("job.progress") }), h("span", {}, t("job.running"))];
    const cancel = button(t("job.cancel"), () => {
      this.clear();
      fill(this.node, h("p", { class: "faint" }, t("job.cancelled")));
    });
    fill(this.node, h("div", { class: "working" }, label, bar, cancel));
    try {
      /** @type {Job} */
      let job = await api(path, question);
      const command = job.command ? copyable(t("job.command"), job.command) : "";
      mine.id = job.id;
      if (this.#current === mine) this.node.append(command);
      else if (!this.#current && this.node.isConnected) await api(`jobs/${job.id}/cancel`, {});
      for (let wait = 60; this.#current === mine && ["waiting", "running"].includes(job.state); wait += 30) {
        if (label.textContent !== t(`job.${job.state}`)) label.textContent = t(`job.${job.state}`);
        if (job.progress) bar.value = job.progress;
        await sleep(Math.min(wait, 400));
        job = await api(`jobs/${job.id}`);
      }
      if (this.#current !== mine) return !this.node.isConnected;
      this.#current = null;
      if (job.state === "done") fill(this.node, draw(job.result), warningBoxes(job.warnings), command);
      else fill(this.node, alertBox(job.error ?? t("job.cancelled")));
      return job.state === "done";
    } catch (error) {
      const reason = reasonOf(error);
      if (this.#current === mine) fill(this.node, alertBox(reason));
      return false;
    }
  }
}
