// Labels that the model proposes for the rows that fit none so far.

import { $, element, fill, percent, span } from "./dom.js";
import { onSubmit } from "./feedback.js";
import { ask, change, state, watch } from "./state.js";

const dialog = $("#suggestions");
const form = $("#take-suggestions");
const [status, options, add] = ['[role="status"]', ".options", ".primary"].map((part) =>
  form.querySelector(part),
);
const ticked = () => [...options.querySelectorAll(":checked")].map((box) => box.value);
const enableAdd = () => (add.disabled = !ticked().length);

$("#suggest").onclick = () => {
  dialog.showModal();
  $("#suggest-again").requestSubmit();
};

onSubmit($("#suggest-again"), look, form.querySelector(".problem"));

async function look({ count }) {
  options.replaceChildren();
  enableAdd();
  status.textContent =
    "Looking for groups of similar rows. The first time, this can take a minute.";
  status.classList.add("waiting");
  try {
    const topics = await ask("SuggestLabels", { count: count.valueAsNumber || null });
    const among = state.labels.length ? "the rows that fit none of your labels" : "your rows";
    status.textContent = topics.length
      ? `Found among ${among}. You can reword them later.`
      : "Every row fits one of your labels.";
    fill(options, topics.map(topicOption));
    enableAdd();
  } catch (error) {
    status.replaceChildren();
    throw error;
  } finally {
    status.classList.remove("waiting");
  }
}

function topicOption({ name, share, examples }) {
  const isNew = state.labels.every((label) => label.name.toLowerCase() !== name.toLowerCase());
  // "other" is what belongs to no group, and its word would draw the wrong rows.
  const box = element("input", {
    type: "checkbox",
    value: name,
    checked: isNew && name !== "other",
    disabled: !isNew,
  });
  const shown = examples.map((text) => span("example quiet", text));
  return element(
    "label",
    {},
    box,
    element("b", {}, name),
    span("figure", percent(share)),
    ...shown,
  );
}

options.onchange = enableAdd;

onSubmit(form, async () => {
  await change("AddLabels", { names: ticked() });
  dialog.close();
});

watch(
  ({ encoding }) => encoding.ready > 0,
  (hasRows) => ($("#suggest").disabled = !hasRows),
);
watch(
  ({ opening }) => opening,
  () => dialog.close(),
);
