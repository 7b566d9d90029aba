// The progress of reading the rows.

import { $, counted, number } from "./dom.js";
import { onClick } from "./feedback.js";
import { change, state, watch } from "./state.js";

onClick($("#encoding button"), () => change("Encode", { running: !state.encoding.running }));

watch(
  ({ encoding }) => encoding,
  ({ total, done, ready, running, secondsLeft, problem }) => {
    $("#encoding").hidden = ready === total;
    Object.assign($("#encoding progress"), { max: total || 1, value: done });
    $("#encoding b").textContent =
      `${running ? "Read" : "Stopped at"} ${number(done)} of ${counted(total, "row")}.`;
    $("#encoding span").textContent = [
      problem,
      running && secondsLeft !== null && timeLeft(secondsLeft),
      ready && `Meanwhile, you can work with a random ${number(ready)}.`,
    ]
      .filter(Boolean)
      .join(" ");
    $("#encoding button").textContent = running ? "Stop" : "Read on";
  },
);

function timeLeft(seconds) {
  return seconds < 60
    ? "Under a minute to go."
    : `About ${counted(Math.round(seconds / 60), "minute")} to go.`;
}
