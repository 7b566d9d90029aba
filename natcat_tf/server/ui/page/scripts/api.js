// Calls the server. The run's token comes in the link, and is kept for other tabs and reloads.

function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  localStorage.token = token;
  history.replaceState(null, "", location.pathname);
}
takeToken();
addEventListener("hashchange", takeToken);

export async function request(path, body) {
  let reply;
  try {
    reply = await fetch(`api/${path}`, {
      method: body ? "POST" : "GET",
      headers: { Authorization: `Bearer ${localStorage.token}` },
      body: body instanceof FormData ? body : JSON.stringify(body),
    });
  } catch {
    throw failure(0, "natcat did not answer. Is it still running?");
  }
  if (reply.ok) return reply;
  const { error } = await reply.json().catch(() => ({}));
  throw failure(reply.status, error ?? "natcat failed. Its terminal says where.");
}

// Messages are shared with Python and the command line, so some name things that the page has not.
export const inPageWords = (message) =>
  message
    .replace(/give a mapping from (its|each) name to (such|its own) words/, "give a description")
    .replace(/^\[\w+ \d+\] /, "") // Such as [Errno 13].
    .replace(/Teach it more with review and adapt/, "Review more rows")
    .replace(/(?<=\s)--([a-z-]+)/g, (_, name) => `the option “${name.replaceAll("-", " ")}”`);

const failure = (status, message) => Object.assign(new Error(inPageWords(message)), { status });
