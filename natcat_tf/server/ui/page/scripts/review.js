// One row at a time, and what the answers show.

import { inPageWords } from "./api.js";
import { handleKey, offerChoices } from "./choices.js";
import { $, counted, number, percent } from "./dom.js";
import { attempt } from "./feedback.js";
import { change, state, watch } from "./state.js";
import { requires } from "./tabs.js";

const card = $("#question");
let choiceKeys = {};

requires("review", ["file", "column", "labels", "rows"]);

// While one is under way, others are dropped: they would be for a row that has not been seen.
function act(action, body) {
  card.focus({ preventScroll: true });
  return attempt(card, () => change(action, body));
}

const answer = (labels) =>
  state.question && act("AnswerRow", { row: state.question.row, labels, asked: true });
const skip = () => answer(null);
const undo = () => state.canUndoAnswer && act("UndoAnswer");

$("#skip").onclick = skip;
$("#undo-answer").onclick = undo;
$("#only-checks").onchange = ({ target }) => act("SetOptions", { onlyChecks: target.checked });
$("#wanted-accuracy").onchange = ({ target }) =>
  attempt(target, () => change("SetOptions", { accuracy: Number(target.value) }));

addEventListener("keydown", (event) => {
  if (card.checkVisibility() && !$("dialog[open]") && !event.target.closest("dialog")) {
    handleKey(event, { ...choiceKeys, s: skip, u: undo, "ctrl+z": undo });
  }
});

watch(
  ({ question, labels, multiLabel, encoding }) => [
    question && [question.row, question.text, question.labels],
    labels.map(({ id, name }) => [id, name]),
    multiLabel,
    !question && encoding.ready === encoding.total,
  ],
  () => {
    const { question, encoding } = state;
    const text = card.querySelector(".text");
    card.querySelector("h2").textContent = question
      ? `Which label fits row ${number(question.number)}?`
      : `You have been through every row${encoding.ready < encoding.total ? " that has been read" : ""}.`;
    text.textContent = question?.text ?? "";
    text.scrollTop = 0;
    text.hidden = card.querySelector(".choices").hidden = $("#skip").hidden = !question;
    choiceKeys = question ? offerChoices(card.querySelector(".choices"), question, answer) : {};
  },
);

watch(
  ({ answers, checks, accuracy, onlyChecks, canUndoAnswer }) => ({
    answers,
    checks,
    accuracy,
    onlyChecks,
    canUndoAnswer,
  }),
  ({ answers, checks, accuracy, onlyChecks, canUndoAnswer }) => {
    $("#undo-answer").disabled = !canUndoAnswer;
    $("#only-checks").checked = onlyChecks;
    $("#wanted-accuracy").value = accuracy;
    const use = onlyChecks
      ? "It is now being checked, and learns nothing."
      : "It learns from two in three. The third is a random check.";
    figure("answer-count", number(answers), `Each is saved at once. ${use}`);
    if (checks.rows) {
      const [low, high] = checks.interval.map(percent);
      figure(
        "accuracy",
        percent(checks.accuracy),
        `On ${counted(checks.rows, "random check")}. The true figure is likely between ${low} and ${high}.`,
      );
    } else {
      figure("accuracy", "–", "It shows after the first random check.");
    }
    if (checks.automated === null) {
      figure(
        "automated",
        "–",
        checks.rows
          ? `The checks do not show this yet. ${inPageWords(checks.advice)}`
          : "This needs some random checks.",
      );
    } else {
      figure(
        "automated",
        percent(checks.automated),
        `of rows like these score ${percent(checks.minScore)} or more. Of those, at least ${percent(accuracy)} are right, with 90% confidence.`,
      );
    }
  },
);

function figure(id, value, explanation) {
  $(`#${id} strong`).textContent = value;
  $(`#${id} p`).textContent = explanation;
}
