// The server's state. It is the only one, so every tab shows the same.

import { request } from "./api.js";

const POLL_MILLISECONDS = 700;
const watchers = [];
let changes = 0;

export let state;

// Calls `render` whenever the part that `select` gives is different.
export function watch(select, render) {
  watchers.push({ select, render });
}

export const send = (action, body = {}) => request(`${action}?opening=${state.opening}`, body);
export const ask = async (action, body) => (await send(action, body)).json();

export async function change(action, body) {
  const changed = await ask(action, body);
  changes += 1;
  show(changed);
}

export async function keepUpToDate(onConnection) {
  for (;;) {
    const before = changes;
    const latest = await request("state")
      .then((reply) => reply.json())
      .catch((error) => error);
    onConnection(latest instanceof Error ? latest : null);
    if (!(latest instanceof Error) && changes === before) show(latest); // Else it may be older.
    await new Promise((wake) => setTimeout(wake, POLL_MILLISECONDS));
  }
}

function show(latest) {
  state = latest;
  for (const watcher of watchers) {
    const part = watcher.select(state);
    const seen = JSON.stringify([part]);
    if (seen !== watcher.seen) watcher.render(part);
    watcher.seen = seen;
  }
}
