// Building elements. A string only ever becomes a text node, so a user's text stays text.

export const $ = (selector) => document.querySelector(selector);

export function element(tag, { dataset = {}, style = {}, ...properties } = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  Object.assign(made.dataset, dataset);
  for (const [name, value] of Object.entries(style)) made.style.setProperty(name, value);
  made.append(...children.filter(Boolean));
  return made;
}

export const span = (className, ...children) => element("span", { className }, ...children);

// The focus moves to the new element that has the same data-key.
export function fill(parent, children) {
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren(...children.filter(Boolean));
  if (key) parent.querySelector(`[data-key="${key}"]`)?.focus();
}

// The golden angle keeps neighbours' colours far apart.
export const hue = (label) => ({ "--hue": (275 + 137.5 * label.id) % 360 });

export function bar(label, share) {
  const style = { ...(label && hue(label)), "--share": share };
  return element("span", { className: label ? "bar" : "bar grey", style });
}

export const number = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) =>
  share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`;
