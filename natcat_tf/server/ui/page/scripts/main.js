import "./encoding.js";
import "./file.js";
import "./labels.js";
import "./results.js";
import "./review.js";
import "./rows.js";
import "./suggestions.js";
import "./trial.js";
import { $, counted } from "./dom.js";
import { keepUpToDate, watch } from "./state.js";

watch(
  ({ file, encoding, model }) => [file?.name, encoding.total, model],
  ([name, rows, model]) => {
    document.title = name ? `${name} · natcat` : "natcat";
    $("#summary").textContent = [name, rows && counted(rows, "row"), model]
      .filter(Boolean)
      .join(" · ");
  },
);

keepUpToDate((error) => {
  $("#work").hidden = $("#tabs").hidden = Boolean(error);
  $("#offline").hidden = !error;
  if (!error) return;
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  const [title, advice] = {
    0: ["natcat has stopped", "Your labels and answers are saved. Run “natcat ui” again to go on."],
    401: [
      "This page needs its link",
      "Open the link that “natcat ui” printed in the terminal. Each run has its own.",
    ],
  }[error.status] ?? ["Something went wrong", error.message];
  if ($("#offline h2").textContent === title) return; // Or a screen reader would say it again.
  $("#offline h2").textContent = title;
  $("#offline p").textContent = advice;
});
