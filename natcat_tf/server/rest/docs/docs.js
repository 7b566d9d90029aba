// Lists the operations of openapi.json, each with a button that calls it.

const spec = await (await fetch("../openapi.json")).json();
const key = document.querySelector("#key input");

document.title = document.querySelector("h1").textContent = spec.info.title;
document.querySelector("#about").textContent = spec.info.description;
key.parentElement.hidden = !spec.security.length;

for (const [path, operations] of Object.entries(spec.paths)) {
  for (const [method, operation] of Object.entries(operations)) {
    document.querySelector("main").append(section(method.toUpperCase(), path, operation));
  }
}
document.querySelector("details").open = true;

function section(method, path, operation) {
  const copy = document.querySelector("template").content.firstElementChild.cloneNode(true);
  const part = (selector) => copy.querySelector(selector);
  const example = operation.requestBody?.content["application/json"].example;
  part("b").textContent = method;
  part("code").textContent = path;
  part("span").textContent = operation.summary;
  part("textarea").hidden = !example;
  part("textarea").value = example ? JSON.stringify(example, null, 2) : "";
  for (const [code, { description }] of Object.entries(operation.responses)) {
    const row = part("tbody").insertRow();
    row.insertCell().textContent = code;
    row.insertCell().textContent = description;
  }
  part("button").onclick = async () => {
    part("pre").textContent = await send(method, path, example && part("textarea").value);
  };
  return copy;
}

async function send(method, path, body) {
  try {
    const headers = key.value ? { Authorization: `Bearer ${key.value}` } : {};
    const reply = await fetch(`..${path}`, { method, body, headers });
    const isJson = reply.headers.get("Content-Type") === "application/json";
    const text = isJson ? JSON.stringify(await reply.json(), null, 2) : await reply.text();
    return `${reply.status}\n${text}`;
  } catch (error) {
    return `No reply: ${error.message}`;
  }
}
