import { $, element, fill } from "./dom.js";
import { state, watch } from "./state.js";

const tabs = [...document.querySelectorAll('[role="tab"]')];
const nameOf = (tab) => tab.getAttribute("aria-controls");

export function showTab(name) {
  sessionStorage.tab = name;
  for (const tab of tabs) {
    const isShown = nameOf(tab) === name;
    tab.ariaSelected = isShown;
    tab.tabIndex = isShown ? 0 : -1;
    if (isShown && document.activeElement.closest('[role="tabpanel"]')) tab.focus();
  }
  for (const tab of tabs) $(`#${nameOf(tab)}`).hidden = nameOf(tab) !== name;
}

for (const [place, tab] of tabs.entries()) {
  tab.onclick = () => showTab(nameOf(tab));
  tab.onkeydown = ({ key }) => {
    const next = { ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: -1 }[key];
    if (next === undefined) return;
    tabs.at(next % tabs.length).focus();
    tabs.at(next % tabs.length).click();
  };
}

watch(
  () => "once",
  () => showTab(sessionStorage.tab ?? (state.encoding.total ? "rows" : "file")),
);

const LACKS = {
  file: ["No file is open", "Open a file of texts to sort.", "Open a file", () => showTab("file")],
  column: [
    "The file has not been read",
    "Say which column holds the text.",
    "Go to the file",
    () => showTab("file"),
  ],
  labels: [
    "There are no labels yet",
    "Add your own, or have some suggested.",
    "Add a label",
    () => $("#add-label input").focus(),
  ],
  rows: ["No row has been read yet", "The first ones show as soon as they are ready."],
};

// In the place of a panel's content, says which of the things that it `needs` is lacking.
export function requires(panel, needs) {
  watch(
    ({ file, encoding, labels }) => {
      const has = { file, column: encoding.total, labels: labels.length, rows: encoding.ready };
      return needs.find((need) => !has[need]);
    },
    (lacking) => {
      const empty = $(`#${panel} [data-unless]`);
      empty.hidden = !lacking;
      $(`#${panel} [data-content]`).hidden = Boolean(lacking);
      if (!lacking) return;
      const [title, advice, verb, onclick] = LACKS[lacking];
      const button = verb && element("button", { className: "primary", onclick }, verb);
      fill(empty, [element("h2", {}, title), element("p", {}, advice), button]);
    },
  );
}
