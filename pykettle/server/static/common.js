// Calling the API, and making elements. Text from the server goes into a page as text, never as markup.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Replaces an element's children only if `facts` have changed, so that a click or a selection survives polling. */
export function render(parent, facts, children) {
  const key = JSON.stringify(facts);
  if (parent.shows !== key) parent.replaceChildren(...children());
  parent.shows = key;
}

export const token = {
  get: () => sessionStorage.getItem("pykettle") ?? localStorage.getItem("pykettle"),
  set: (value, lasting) => (lasting ? localStorage : sessionStorage).setItem("pykettle", value),
  forget: () => [sessionStorage, localStorage].forEach((storage) => storage.removeItem("pykettle")),
};

/** A GET, or with a body a POST. Throws an Error whose message is for the user. */
export async function api(path, body) {
  const headers = { Authorization: `Bearer ${encodeURIComponent(token.get())}`, "Content-Type": "application/json" };
  const request = body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers };
  const response = await fetch(`api/${path}`, request).catch(() => {
    throw new Error("The server does not answer.");
  });
  const answer = await (response.headers.get("Content-Type")?.includes("json") ? response.json() : response.text());
  if (response.ok) return answer;
  throw Object.assign(new Error(answer.detail ?? `The server answered ${response.status}.`), { status: response.status });
}

export const isGoing = (run) => ["queued", "running"].includes(run.state);

export const moment = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export function duration(run) {
  if (!run.started || run.state === "interrupted") return "";
  const seconds = Math.max(0, (run.ended ? new Date(run.ended) : new Date()) - new Date(run.started)) / 1000;
  if (seconds < 60) return `${seconds.toFixed(run.ended ? 1 : 0)} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${Math.floor(seconds % 60)} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export const joined = (...parts) => parts.filter(Boolean).join(" · ");
