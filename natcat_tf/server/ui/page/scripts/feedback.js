// Showing that something is under way, has been done, or has failed.

import { $ } from "./dom.js";

const NOTICE_MILLISECONDS = 6000;
let timer;

export function notify(message) {
  $("#notice").textContent = message;
  clearTimeout(timer);
  timer = setTimeout(() => $("#notice").replaceChildren(), NOTICE_MILLISECONDS);
}

// Does `work` unless `control` is busy. A failure shows in `problem`, or else as a notice.
export async function attempt(control, work, problem) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  problem?.replaceChildren();
  try {
    await work();
  } catch (error) {
    if (problem) problem.textContent = error.message;
    else notify(error.message);
  } finally {
    control.ariaBusy = null;
  }
}

export function onClick(button, work, problem) {
  button.onclick = () => attempt(button, work, problem);
}

export function onSubmit(form, work, problem = form.querySelector(".problem")) {
  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(form.querySelector("button:not([type])"), () => work(form.elements), problem);
  };
}

export function confirmed(title, text, verb) {
  const dialog = $("#confirm");
  $("#confirm-title").textContent = title;
  $("#confirm-text").textContent = text;
  $("#confirm .danger").textContent = verb;
  dialog.returnValue = "no";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

// One call at a time. Calls that come meanwhile make one more, which then sees the latest input.
export function oneAtATime(work) {
  let running = false;
  let again = false;
  return async () => {
    again = true;
    if (running) return;
    running = true;
    while (again) {
      again = false;
      await work().catch((error) => notify(error.message));
    }
    running = false;
  };
}

for (const button of document.querySelectorAll("[data-close]")) {
  button.onclick = () => button.closest("dialog").close();
}
