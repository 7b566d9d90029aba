// Renaming, describing, merging and removing a label.

import { $, fill } from "./dom.js";
import { notify, onClick, onSubmit } from "./feedback.js";
import { change, state, watch } from "./state.js";

const dialog = $("#label-dialog");
const problem = $("#reword .problem");
let edited;

export function editLabel(label) {
  edited = label;
  const others = state.labels.filter(({ id }) => id !== label.id);
  $("#reword").elements.label.value = label.name;
  $("#reword").elements.description.value = label.description;
  $("#merge").hidden = !others.length;
  fill(
    $("#merge select"),
    others.map(({ id, name }) => new Option(name, id)),
  );
  problem.replaceChildren();
  dialog.showModal();
}

async function finish(action, fields, notice) {
  await change(action, { id: edited.id, ...fields });
  dialog.close();
  ($(`[data-key="edit-${edited.id}"]`) ?? $("#undo-labels")).focus();
  if (notice) notify(notice);
}

onSubmit($("#reword"), ({ label, description }) =>
  finish("RewordLabel", { name: label.value, description: description.value }),
);

onSubmit(
  $("#merge"),
  ({ into }) =>
    finish("MergeLabel", { into: Number(into.value) }, `Merged “${edited.name}” and its answers.`),
  problem,
);

onClick(
  $("#remove-label"),
  () =>
    finish("RemoveLabel", {}, `Removed “${edited.name}”. Undo brings it back, with its answers.`),
  problem,
);

watch(
  ({ opening }) => opening,
  () => dialog.close(),
);
