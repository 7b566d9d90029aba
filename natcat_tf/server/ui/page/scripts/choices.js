// The answers that can be given for a row, by mouse or by keyboard.

import { element, fill, hue, span } from "./dom.js";
import { state } from "./state.js";

const NUMBERED = 9;

const key = (name) => element("kbd", { ariaHidden: "true" }, name);

// Calls `answer` with the ids of the labels that fit. Gives what each key does.
export function offerChoices(parent, row, answer) {
  const several = state.multiLabel && state.labels.length > 1;
  const ticked = new Set(row.labels);
  const grid = element("div");
  const find = element("input", {
    type: "search",
    placeholder: "Find a label (press /)",
    ariaLabel: "Find a label",
    hidden: state.labels.length <= NUMBERED,
    oninput: render,
    onkeydown: pickFirstOnEnter,
  });
  const shown = () =>
    state.labels.filter(({ name }) => name.toLowerCase().includes(find.value.toLowerCase()));
  const accept = () => answer([...ticked]);

  function pick(label) {
    if (!label) return;
    if (!several) return answer([label.id]);
    if (!ticked.delete(label.id)) ticked.add(label.id);
    render();
  }

  function pickFirstOnEnter(event) {
    if (event.key !== "Enter") return;
    event.preventDefault();
    const [first] = shown();
    if (!first) return;
    find.value = "";
    parent.closest("[tabindex]").focus();
    pick(first);
  }

  function choice(shortcut, isGuess, properties, ...content) {
    const ariaKeyShortcuts = [shortcut, isGuess && "Enter"].filter(Boolean).join(" ");
    const note = isGuess && [span("quiet", row.answered ? "yours" : "guess"), key("↵")];
    const className = isGuess ? "guess" : "";
    return element(
      "button",
      { className, ariaKeyShortcuts, ...properties },
      shortcut && key(shortcut),
      ...content,
      ...(note || []),
    );
  }

  function labelChoice(label, place) {
    const properties = {
      title: label.description || label.name,
      ariaPressed: several ? ticked.has(label.id) : null,
      dataset: { key: `choice-${label.id}` },
      onclick: () => pick(label),
    };
    const dot = element("span", { className: "dot", style: hue(label) });
    return choice(
      place < NUMBERED && `${place + 1}`,
      !several && ticked.has(label.id),
      properties,
      dot,
      span("name", label.name),
    );
  }

  function render() {
    fill(grid, [
      ...shown().map(labelChoice),
      choice(
        "0",
        !several && !ticked.size,
        { onclick: () => answer([]) },
        span("name", "None fits"),
      ),
      several &&
        element(
          "button",
          { className: "primary", ariaKeyShortcuts: "Enter", onclick: accept },
          key("↵"),
          "Confirm",
        ),
    ]);
  }

  render();
  parent.replaceChildren(find, grid);
  const digits = Array.from({ length: NUMBERED }, (_, place) => [
    place + 1,
    () => pick(shown()[place]),
  ]);
  return {
    ...Object.fromEntries(digits),
    0: () => answer([]),
    enter: accept,
    "/": () => find.focus(),
  };
}

// Keys that type, or that press the button in focus, keep their usual job.
export function handleKey(event, actions) {
  const name = (event.ctrlKey || event.metaKey ? "ctrl+" : "") + event.key.toLowerCase();
  const usual =
    name === "enter"
      ? 'button:not([role="tab"]), summary, input, select'
      : 'input:not([type="checkbox"]), select, textarea';
  if (
    !Object.hasOwn(actions, name) ||
    event.altKey ||
    event.defaultPrevented ||
    event.target.matches(usual)
  )
    return;
  event.preventDefault();
  if (!event.repeat) actions[name]();
}
