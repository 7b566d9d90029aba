// The table of rows, its filters, and correcting one row.

import { handleKey, offerChoices } from "./choices.js";
import { $, counted, element, fill, hue, number, percent, span } from "./dom.js";
import { attempt, oneAtATime } from "./feedback.js";
import { ask, change, state, watch } from "./state.js";
import { requires, showTab } from "./tabs.js";

const SHOWN_CHARACTERS = 400;
const filters = $("#filters");
const dialog = $("#row-dialog");
let page = 0;

requires("rows", ["file", "column"]);

export const labelFilter = () => filters.elements.label.value;

export function toggleLabelFilter(id) {
  filters.elements.label.value = labelFilter() === id && !$("#rows").hidden ? "" : id;
  filters.dispatchEvent(new Event("input"));
  showTab("rows");
}

const update = oneAtATime(async () => {
  const { label, ...rest } = Object.fromEntries(new FormData(filters));
  const query = { ...rest, page, label: label === "none" ? label : label ? Number(label) : null };
  const { opening } = state;
  const found = await ask("ListRows", { query });
  if (opening !== state.opening) return;
  if (page === query.page) page = found.page;
  const isWaiting = state.labels.length && !state.encoding.ready;
  const last = found.first + found.rows.length;
  fill($("#rows tbody"), found.rows.map(tableRow));
  $("#rows table").hidden = !found.total;
  $("#no-rows").hidden = Boolean(found.total || isWaiting);
  $("#pager p").textContent = found.total
    ? `${number(found.first + 1)}–${number(last)} of ${counted(found.total, "row")}`
    : isWaiting
      ? "No row has been read yet."
      : "0 rows";
  $("#previous").disabled = !found.first;
  $("#next").disabled = last === found.total;
});

async function turnTo(wanted) {
  page = wanted;
  await update();
  scrollTo(0, 0);
}

filters.onsubmit = (event) => event.preventDefault();
filters.addEventListener("input", () => turnTo(0));
$("#previous").onclick = () => turnTo(Math.max(page - 1, 0));
$("#next").onclick = () => turnTo(page + 1);
$("#clear-filters").onclick = () => {
  filters.reset();
  filters.dispatchEvent(new Event("input"));
  filters.elements.search.focus();
};

watch(
  ({ opening }) => opening,
  () => {
    page = 0;
    filters.reset();
    dialog.close();
    $("#rows tbody").replaceChildren();
  },
);

watch(
  ({ labels }) => labels.map(({ id, name }) => [name, id]),
  (labels) => {
    const chosen = labelFilter();
    const options = [["All labels", ""], ...labels, ["No label", "none"]];
    fill(
      filters.elements.label,
      options.map(([name, id]) => new Option(name, id, false, String(id) === chosen)),
    );
    for (const select of filters.querySelectorAll("select")) select.disabled = !labels.length;
  },
);

watch(({ opening, revision }) => [opening, revision], update);

function tableRow(row) {
  const score = row.answered ? "✓ yours" : row.labels && !row.blank && percent(row.score);
  return element(
    "tr",
    {},
    element("td", { className: "figure" }, number(row.number)),
    element("td", {}, element("p", { dir: "auto" }, row.text.slice(0, SHOWN_CHARACTERS))),
    element("td", {}, row.blank ? span("quiet", "Unreadable") : row.labels && labelButton(row)),
    element("td", { className: row.answered ? "figure answered" : "figure" }, score),
  );
}

function labelButton(row) {
  const labels = row.labels.flatMap((id) => state.labels.filter((label) => label.id === id));
  const tags = labels.map((label) =>
    element("span", { className: "tag name", style: hue(label) }, label.name),
  );
  const properties = {
    className: "plain",
    title: "Read it whole, and change its label",
    dataset: { key: `row-${row.row}` },
    onclick: () => correct(row),
  };
  return element("button", properties, ...(tags.length ? tags : [span("quiet", "No label")]));
}

function correct(row) {
  const problem = dialog.querySelector(".problem");
  const save = async (labels) => {
    await change("AnswerRow", { row: row.row, labels });
    dialog.close();
  };
  const actions = offerChoices(dialog.querySelector(".choices"), row, (labels) =>
    attempt(dialog, () => save(labels), problem),
  );
  dialog.onkeydown = (event) => handleKey(event, actions);
  dialog.querySelector("h2").textContent = `Which label fits row ${number(row.number)}?`;
  dialog.querySelector(".text").textContent = row.text;
  problem.replaceChildren();
  dialog.showModal();
  dialog.focus();
}
