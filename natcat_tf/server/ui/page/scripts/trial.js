// Scores and the deciding passage for a text, as it is typed.

import { $, bar, element, fill, percent, span } from "./dom.js";
import { oneAtATime } from "./feedback.js";
import { ask, state, watch } from "./state.js";

const update = oneAtATime(async () => {
  const text = $("#trial-text").value.toWellFormed();
  if (!state.labels.length) return show(null, "Add a label or two, and their scores show here.");
  if (!text.trim()) return show(null, "Scores show as you type.");
  const result = await ask("TryText", { text });
  if (!result.scores.length) return show(null, "This has no words that the model can read.");
  const verdict = result.labels.length
    ? `Sorted as ${result.labels.map((name) => `“${name}”`).join(", ")}.`
    : "No label fits.";
  show(result, verdict + (result.truncated ? " The end of the text went unread." : ""));
});

$("#trial-text").oninput = update;
watch(({ opening, revision }) => [opening, revision], update);

function show(result, status) {
  if ($("#trial-status").textContent !== status) $("#trial-status").textContent = status;
  $("#trial").hidden = !result;
  if (!result) return;
  const scoreRow = ([name, score]) =>
    element(
      "li",
      { className: result.labels.includes(name) ? "given" : "" },
      span("name", name),
      bar(
        state.labels.find((label) => label.name === name),
        score,
      ),
      span("figure", percent(score)),
    );
  fill($("#trial-scores"), result.scores.map(scoreRow));
  const [before, passage, after] = result.parts;
  fill($("#trial-passage"), [before, element("mark", {}, passage), after]);
}
