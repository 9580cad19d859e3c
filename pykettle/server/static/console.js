// Signing in, the form that starts a job, the history, and the loop that keeps them fresh.

import { $, api, duration, element, isGoing, joined, moment, render, token } from "./common.js";
import { JobView, RunView, titleOf } from "./run.js";

const PAGE = 30;
const MOST_BUTTONS = 6; // a choice with more options is a drop-down list

let site, view;
let before = ""; // the history shows the runs below this id; empty for the newest
let wake = () => {};
let woken = false;

function refreshNow() {
  woken = true;
  wake();
}

async function signIn() {
  try {
    site = await api("console");
  } catch (error) {
    if (error.status === 401) token.forget();
    $("sign-in").hidden = false;
    $("sign-in-problem").textContent = error.message;
    return;
  }
  $("sign-in").remove();
  $("console").hidden = false;
  document.title = $("title").textContent = site.title;
  $("username").textContent = site.username;
  $("job").append(...site.jobs.map((job) => element("option", {}, job.title)));
  $("job").hidden = site.jobs.length < 2;
  $("only-job").hidden = site.jobs.length > 1;
  $("start").hidden = !site.jobs.length;
  showChoices();
  showView();
  keepFresh();
}

function signOut() {
  token.forget();
  location.reload();
}

const chosenJob = () => site.jobs[$("job").selectedIndex];

function showChoices() {
  const job = chosenJob();
  if (!job) return;
  $("only-job").textContent = job.title;
  $("description").textContent = job.description;
  $("start-problem").textContent = "";
  $("choices").replaceChildren(...job.choices.map(choiceField));
}

/** Nothing is picked beforehand, since a run may overwrite a database. */
function choiceField([choice, labels], number) {
  const name = `choice${number}`;
  const button = (value) =>
    element("label", {}, element("input", { type: "radio", name, value, required: true, checked: labels.length === 1 }), value);
  const option = (value) => element("option", { value }, value || "Choose…");
  const list = () => element("select", { name, required: true, ariaLabel: choice }, ...["", ...labels].map(option));
  return element("fieldset", {}, element("legend", {}, choice), ...(labels.length > MOST_BUTTONS ? [list()] : labels.map(button)));
}

async function start() {
  const job = chosenJob();
  const form = new FormData($("start"));
  const choices = Object.fromEntries(job.choices.map(([choice], number) => [choice, form.get(`choice${number}`)]));
  $("start-problem").textContent = "";
  $("start-button").disabled = true;
  try {
    location.hash = (await api("runs", { job: job.name, choices })).id;
    before = "";
  } catch (error) {
    $("start-problem").textContent = error.message;
  }
  $("start-button").disabled = false;
}

function showView() {
  if (view) view.closed = true;
  const id = Number(location.hash.slice(1));
  view = id ? new RunView(id, site, refreshNow) : new JobView(chosenJob());
  refreshNow();
}

/** Tells whether any of its runs is going. */
async function showHistory() {
  const found = await api(`runs?limit=${PAGE + 1}${before && `&before=${before}`}`);
  const runs = found.slice(0, PAGE);
  render($("history"), [runs, view.id], () => runs.map(historyLine));
  $("newer").hidden = !before;
  $("older").hidden = found.length <= PAGE;
  $("older").onclick = () => turnTo(runs.at(-1).id);
  return runs.some(isGoing);
}

function historyLine(run) {
  const labels = run.job === null ? "" : joined(...Object.values(run.choices));
  const what = site.jobs.length === 1 && labels ? labels : joined(titleOf(run, site), labels);
  return element(
    "a",
    { href: `#${run.id}`, title: what, ariaCurrent: run.id === view.id },
    element("span", {}, what),
    element("span", { className: `state ${run.state}` }, run.state),
    element("small", {}, joined(`#${run.id}`, run.username, moment(run.submitted), run.ended && duration(run))),
  );
}

function turnTo(id) {
  before = id;
  refreshNow();
}

async function keepFresh() {
  for (;;) {
    let pause = 3000;
    woken = false;
    try {
      if ((await showHistory()) && !document.hidden) pause = 400;
      await view.refresh();
      $("offline").textContent = "";
    } catch (error) {
      if (error.status === 401) return signOut();
      $("offline").textContent = error.message;
    }
    if (!woken) await new Promise((resolve) => setTimeout((wake = resolve), pause));
  }
}

$("sign-in").onsubmit = (event) => {
  event.preventDefault();
  token.forget();
  token.set($("token").value.trim(), $("remember").checked);
  signIn();
};
$("start").onsubmit = (event) => {
  event.preventDefault();
  start();
};
$("job").onchange = () => {
  showChoices();
  location.hash ? (location.hash = "") : showView();
};
$("choices").onchange = () => ($("start-problem").textContent = "");
$("sign-out").onclick = signOut;
$("newer").onclick = () => turnTo("");
window.onhashchange = () => site && showView();

if (token.get()) signIn();
else $("sign-in").hidden = false;
