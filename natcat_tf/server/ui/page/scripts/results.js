// Downloading the sorted file, and saving or exporting the classifier.

import { $, element, fill, percent } from "./dom.js";
import { confirmed, notify, onClick, onSubmit } from "./feedback.js";
import { ask, send, state, watch } from "./state.js";
import { requires } from "./tabs.js";

const ALREADY_SAVED = 412;
const onlySure = $("#only-sure");

requires("results", ["file", "column", "labels", "rows"]);

onSubmit($("#download"), async ({ suffix }) => {
  const reply = await send("Download", { suffix: suffix.value, onlySure: onlySure.checked });
  const href = URL.createObjectURL(await reply.blob());
  element("a", { href, download: `${state.file.stem}-sorted${suffix.value}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
});

onSubmit($("#save"), async ({ folder }) => {
  const save = (replace) =>
    ask("Save", { folder: folder.value, onlySure: onlySure.checked, replace });
  const saved = await save(false).catch(async (error) => {
    if (error.status !== ALREADY_SAVED) throw error;
    return (
      (await confirmed(
        "Replace the saved classifier?",
        `There is one in ${folder.value} already.`,
        "Replace",
      )) && save(true)
    );
  });
  if (!saved) return;
  $("#save .done").textContent = `Saved in ${saved.folder}. This command repeats the job:`;
  $("#command code").textContent = saved.command;
  $("#command").hidden = false;
});

onClick($("#command button"), async () => {
  await navigator.clipboard.writeText($("#command code").textContent);
  notify("Copied the command.");
});

onSubmit($("#export"), async ({ folder }) => {
  $("#export .done").replaceChildren();
  const exported = await ask("Export", { folder: folder.value, onlySure: onlySure.checked });
  $("#export .done").textContent =
    `Wrote ${exported.folder}. Its assets.extra/commands.txt says how to serve it.`;
});

// What was saved is no longer what the page shows.
function forgetResults() {
  for (const part of document.querySelectorAll("#results :is(.done, .problem)"))
    part.replaceChildren();
  $("#command").hidden = true;
}
onlySure.onchange = forgetResults;
watch(
  ({ opening, labels, answers, accuracy, multiLabel }) => [
    opening,
    labels.map(({ name, description }) => [name, description]),
    answers,
    accuracy,
    multiLabel,
  ],
  forgetResults,
);

watch(
  ({ file }) => file,
  (file) => {
    if (!file) return;
    fill(
      $("#download select"),
      file.suffixes.map((suffix) => new Option(`${file.stem}-sorted${suffix}`, suffix)),
    );
    $("#save input").value = file.saveTo;
    $("#export input").value = file.exportTo;
  },
);

watch(
  ({ encoding }) => encoding.ready === encoding.total,
  (isRead) => {
    $("#download button").disabled = !isRead;
    $('#download [role="status"]').textContent = isRead
      ? ""
      : "Every row must have been read first.";
  },
);

watch(
  ({ checks, accuracy }) => [checks.automated, accuracy],
  ([automated, accuracy]) => {
    onlySure.disabled = automated === null;
    onlySure.checked &&= automated !== null;
    onlySure.nextElementSibling.textContent = onlySure.disabled
      ? `Labelling only the rows that are ${percent(accuracy)} accurate needs more random checks in Review.`
      : `Label only the ${percent(automated)} of rows that are ${percent(accuracy)} accurate, here and in a saved or exported classifier.`;
  },
);
