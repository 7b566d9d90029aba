// The list of labels, which is also the chart of their counts.

import { $, bar, counted, element, fill, number, percent, span } from "./dom.js";
import { attempt, onClick } from "./feedback.js";
import { editLabel } from "./label_dialog.js";
import { labelFilter, toggleLabelFilter } from "./rows.js";
import { change, state, watch } from "./state.js";

// The field empties at once, so that the next label can be typed while this one is added.
let adding = Promise.resolve();
$("#add-label").onsubmit = (event) => {
  event.preventDefault();
  const field = $("#add-label input");
  const name = field.value;
  field.value = "";
  const add = () =>
    change("AddLabels", { names: [name] }).catch((error) => {
      field.value ||= name;
      throw error;
    });
  adding = adding.then(() => attempt($("#add-label button"), add, $("#label-problem")));
};

const clearProblem = () => $("#label-problem").replaceChildren();
$("#add-label").oninput = clearProblem;
watch(({ opening }) => opening, clearProblem);

onClick($("#undo-labels"), () => change("UndoLabels"), $("#label-problem"));

$("#multi-label").onchange = ({ target }) =>
  attempt(target, () => change("SetOptions", { multiLabel: target.checked }), $("#label-problem"));

watch(
  ({ labels, unlabelled, encoding, multiLabel, canUndoLabels }) => [
    labels,
    unlabelled,
    encoding.ready,
    multiLabel,
    canUndoLabels,
  ],
  render,
);
$("#filters").addEventListener("input", render);

function render() {
  const { labels, unlabelled } = state;
  const most = Math.max(1, unlabelled, ...labels.map(({ count }) => count));
  $("#no-labels").hidden = labels.length > 0;
  $("#undo-labels").hidden = !state.canUndoLabels;
  $("#multi-label").checked = state.multiLabel;
  const rest = { id: "none", name: "No label", count: unlabelled };
  fill($("#label-list"), [
    ...labels.map((label) => element("li", {}, chartRow(label, label, most), editButton(label))),
    unlabelled && element("li", {}, chartRow(rest, null, most)),
  ]);
}

function chartRow({ id, name, description, count }, colour, most) {
  const rows = state.encoding.ready;
  return element(
    "button",
    {
      className: "label",
      disabled: !rows,
      title: rows ? `Show its ${counted(count, "row")}` : "",
      ariaPressed: labelFilter() === String(id),
      dataset: { key: `show-${id}` },
      onclick: () => toggleLabelFilter(String(id)),
    },
    span("name", name),
    rows && span("figure", `${number(count)} · ${percent(count / rows)}`),
    description && span("name quiet", description),
    rows && bar(colour, count / most),
  );
}

function editButton(label) {
  return element("button", {
    className: "edit plain",
    title: "Rename, describe, merge or remove",
    ariaLabel: `Edit ${label.name}`,
    dataset: { key: `edit-${label.id}` },
    onclick: () => editLabel(label),
  });
}
