// The right half of the console: one run, or the job that is about to be started.

import { $, api, duration, element, isGoing, joined, moment, render } from "./common.js";

const LINES_SHOWN = 3000;
const SMALLEST_SCALE = 0.7; // a wider diagram scrolls
const COUNTERS = ["input", "read", "written", "output", "updated", "rejected"];

export const titleOf = (run, site) => site.jobs.find((job) => job.name === run.job)?.title ?? run.file;

/** A view that has been replaced may still get answers; `closed` makes it drop them. */
class View {
  closed = false;

  constructor() {
    for (const id of ["run-title", "run-facts", "state", "message", "files", "diagram", "lines", "counts"]) {
      $(id).replaceChildren();
      delete $(id).shows;
    }
    $("stop").hidden = $("details").hidden = true;
    $("show-log").textContent = "Log";
  }

  async draw(path, version) {
    const wanted = `${path} ${version}`;
    if (this.drawn === wanted) return;
    const svg = await api(path);
    if (this.closed) return;
    const drawing = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
    drawing.style.minWidth = `${drawing.getAttribute("width") * SMALLEST_SCALE}px`;
    $("diagram").replaceChildren(drawing);
    this.drawn = wanted;
  }
}

export class JobView extends View {
  constructor(job) {
    super();
    this.job = job;
    $("run-title").textContent = job?.title ?? "No run is selected";
    $("run-facts").textContent = job ? "Make your choices and press Start, or open a run in the history." : "";
  }

  async refresh() {
    if (this.job) await this.draw(`console/diagram?${new URLSearchParams({ job: this.job.name })}`);
  }
}

export class RunView extends View {
  diagram = 0;
  nextLine = 0;

  constructor(id, site, refreshNow) {
    super();
    Object.assign(this, { id, site, refreshNow });
    $("stop").disabled = false;
    $("stop").onclick = () => this.stop();
    $("download").onclick = () => this.download();
  }

  async refresh() {
    const run = this.ended ?? (await api(`runs/${this.id}`));
    if (this.closed) return;
    if (!isGoing(run)) this.ended = run;
    this.showFacts(run);
    this.showFiles(run);
    this.showCounts(run);
    await this.showLog(run);
    const diagram = run.diagrams[this.diagram];
    if (diagram) await this.draw(`runs/${this.id}/diagrams/${this.diagram}`, diagram.version);
  }

  showFacts(run) {
    const choices = Object.entries(run.choices).map(([choice, label]) => `${choice}: ${label}`);
    const title = `#${run.id} ${titleOf(run, this.site)}`;
    const facts = joined(...choices, `${run.username} at ${run.address}`, moment(run.submitted), duration(run));
    for (const [id, text] of Object.entries({ "run-title": title, "run-facts": facts, state: run.state, message: run.message })) {
      render($(id), text, () => (text ? [text] : []));
    }
    $("state").className = `state ${run.state}`;
    $("diagram").className = isGoing(run) ? "" : "ended";
    $("message").className = run.state;
    $("stop").hidden = !(isGoing(run) && (this.site.operator || this.site.username === run.username));
    $("details").hidden = false;
  }

  showFiles(run) {
    const tabs = run.diagrams.map((each) => [each.file, each.running ? "running" : each.failed ? "failed" : ""]);
    render($("files"), [tabs, this.diagram], () =>
      tabs.map(([file, className], number) => {
        const onclick = () => {
          this.diagram = number;
          this.refreshNow();
        };
        return element("button", { className, onclick, ariaPressed: number === this.diagram }, file);
      }),
    );
  }

  showCounts(run) {
    render($("counts"), run.steps, () =>
      run.steps.map(({ transformation, step, counters, failed }) => {
        const cells = [transformation, step, ...COUNTERS.map((name) => counters[name].toLocaleString())];
        return element("tr", { className: failed ? "failed" : "" }, ...cells.map((text) => element("td", {}, text)));
      }),
    );
  }

  async showLog(run) {
    if (this.nextLine >= run.log_lines) return;
    const start = Math.max(this.nextLine, run.log_lines - LINES_SHOWN);
    const page = await api(`runs/${this.id}/log?start=${start}`);
    if (this.closed) return;
    const log = $("lines");
    log.append(...page.lines.map((line) => element("div", { className: line.error ? "error" : "" }, line.text)));
    while (log.childElementCount > LINES_SHOWN) log.firstChild.remove();
    this.nextLine = page.next;
    $("show-log").textContent = page.next > LINES_SHOWN ? `Log (last ${LINES_SHOWN.toLocaleString()} lines)` : "Log";
  }

  async stop() {
    $("stop").disabled = true;
    await api(`runs/${this.id}/stop`, {}).catch(() => ($("stop").disabled = false));
    this.refreshNow();
  }

  async download() {
    const parts = [];
    for (let page = { next: 0 }; (page = await api(`runs/${this.id}/log?start=${page.next}`)).lines.length; ) {
      parts.push(page.lines.map((line) => `${line.text}\n`).join(""));
    }
    const href = URL.createObjectURL(new Blob(parts, { type: "text/plain" }));
    element("a", { href, download: `run-${this.id}.log` }).click();
    URL.revokeObjectURL(href);
  }
}

function showPanel(isLog) {
  $("show-log").ariaPressed = $("rows").hidden = isLog;
  $("show-rows").ariaPressed = $("log").hidden = !isLog;
}

$("show-log").onclick = () => showPanel(true);
$("show-rows").onclick = () => showPanel(false);
