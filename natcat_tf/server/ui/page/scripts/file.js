// Opening a file, and saying how to read it.

import { inPageWords } from "./api.js";
import { $, counted, element, fill, span } from "./dom.js";
import { attempt, confirmed, oneAtATime, onClick, onSubmit } from "./feedback.js";
import { ask, change, state, watch } from "./state.js";
import { showTab } from "./tabs.js";

const MAX_UPLOAD_BYTES = 2 ** 30;
const layoutFields = [...document.querySelectorAll("#layout [name]")];

async function open(action, body) {
  await change(action, body);
  showTab(state.encoding.total ? "rows" : "file");
}

function upload(files, button) {
  const form = new FormData();
  for (const file of files) form.append("file", file, file.webkitRelativePath || file.name);
  const work = () => {
    if (files.reduce((bytes, file) => bytes + file.size, 0) > MAX_UPLOAD_BYTES) {
      throw new Error("That is over 1 GB. Open it from the terminal with: natcat ui FILE");
    }
    return open("Upload", form);
  };
  if (files.length) attempt(button, work, $("#upload-problem"));
}

for (const kind of ["file", "folder"]) {
  const [button, input] = [$(`#pick-${kind}`), $(`#${kind}-input`)];
  button.onclick = () => input.click();
  input.onchange = () => {
    upload([...input.files], button);
    input.value = "";
  };
}

// On the whole page, since a browser leaves the page for a file that is dropped elsewhere.
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    $("#drop").classList.toggle("over", type === "dragover");
    if (type !== "drop") return;
    showTab("file");
    if (event.dataTransfer.items[0].webkitGetAsEntry()?.isDirectory) {
      $("#upload-problem").textContent = "To open a folder, use “Choose a folder”.";
    } else {
      upload([...event.dataTransfer.files], $("#pick-file"));
    }
  });
}

onSubmit($("#reading"), () => {
  const layout = Object.fromEntries(layoutFields.map((field) => [field.name, valueOf(field)]));
  const ticked = [...document.querySelectorAll("#columns :checked")].map((box) => box.value);
  // Other options give other columns. Naming a lone column would make plain lines a table.
  const isSameTable = layoutFields.every(({ name }) => layout[name] === state.file.layout[name]);
  const columns = isSameTable && state.file.columns.length > 1 ? ticked : [];
  if (isSameTable && state.file.columns.length && !ticked.length) throw new Error("Pick a column.");
  return open("Reopen", { id: state.file.id, reading: { columns, layout } });
});

function valueOf({ name, type, value, checked }) {
  if (type === "checkbox") return checked;
  if (value === "") return null;
  return name === "header" ? value === "true" : type === "number" ? Number(value) : value;
}

watch(
  ({ file, opening }) => ({ file, opening }),
  ({ file }) => {
    $("#reading").hidden = !file;
    $("#drop h2").textContent = file ? "Open another file" : "Sort a file of texts";
    $("#pick-file").classList.toggle("primary", !file);
    if (!file) return;
    $("#file-name").textContent = file.name;
    $("#file-problem").textContent = inPageWords(file.problem ?? "");
    $("#file-notes").textContent = inPageWords(file.notes.join(" "));
    $("#columns").hidden = !file.columns.length;
    fill($("#columns .options"), file.columns.map(columnOption));
    $("#layout").open = Boolean(file.problem) || Object.values(file.layout).some(Boolean);
    for (const field of layoutFields) {
      field[field.type === "checkbox" ? "checked" : "value"] = file.layout[field.name] ?? "";
    }
  },
);

function columnOption({ name, key, example, chosen }) {
  const box = element("input", { type: "checkbox", value: key, checked: chosen });
  return element(
    "label",
    {},
    box,
    element("b", {}, name),
    span("example quiet", example || "(blank)"),
  );
}

watch(
  ({ opening, labels, answers }) => [opening, labels.length, answers],
  () => listRecent(),
);

const listRecent = oneAtATime(async () => {
  const files = await ask("RecentFiles");
  $("#recent").hidden = !files.length;
  fill($("#recent ul"), files.map(recentFile));
});

function recentFile({ id, name, folder, labels, answers }) {
  const about = [counted(labels, "label"), counted(answers, "answer"), folder].filter(Boolean);
  const button = (verb, className) =>
    element(
      "button",
      { className, ariaLabel: `${verb} ${name}`, dataset: { key: verb + id } },
      verb,
    );
  const [reopen, forget] = [button("Open", ""), button("Forget", "plain")];
  onClick(reopen, () => open("Reopen", { id }));
  onClick(forget, async () => {
    const loss = `This deletes its ${about[0]} and ${about[1]} for good. Your own file stays as it is.`;
    if (!(await confirmed(`Forget ${name}?`, loss, "Forget"))) return;
    await change("Forget", { id });
    await listRecent();
  });
  const title = element("p", { className: "name" }, name);
  const details = element("p", { className: "name quiet" }, about.join(" · "));
  return element(
    "li",
    { className: "line" },
    element("div", { className: "grow" }, title, details),
    forget,
    reopen,
  );
}
