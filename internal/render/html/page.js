// @ts-check
// The page is whole without this script, which only chooses what is shown. It writes no markup.
"use strict";

/**
 * @param {ParentNode} parent
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
function all(parent, selector) {
  return Array.from(parent.querySelectorAll(selector));
}

/**
 * Returns a control's value, or "" if the dump gave no reason to have that control.
 * @param {HTMLElement} section
 * @param {string} selector
 * @returns {string}
 */
function valueOf(section, selector) {
  return /** @type {HTMLInputElement | null} */ (section.querySelector(selector))?.value ?? "";
}

/** @type {WeakMap<HTMLElement, string>} */
const texts = new WeakMap();

/**
 * Returns all that can be searched of a group, with its functions' full names.
 * @param {HTMLElement} group
 * @returns {string}
 */
function textOf(group) {
  const text = texts.get(group) ?? [group.textContent, ...all(group, "[title]").map((name) => name.title)].join(" ").toLowerCase();
  texts.set(group, text);
  return text;
}

/**
 * Shows the chosen view of a dump's goroutines, with the groups that pass the filters.
 * @param {HTMLElement} section
 */
function filter(section) {
  const words = valueOf(section, "[name=text]").toLowerCase().split(/\s+/).filter(Boolean);
  const state = valueOf(section, "[name=state]");
  const wait = Number(valueOf(section, "[name=wait]"));
  const label = valueOf(section, "[name=label]");

  const groups = all(section, ".group");
  for (const group of groups) {
    const passes =
      (!state || group.dataset.state === state) &&
      Number(group.dataset.wait) >= wait &&
      (!label || all(group, "[data-label]").some((tag) => tag.dataset.label === label)) &&
      words.every((word) => textOf(group).includes(word));
    group.hidden = !passes;
  }
  const shown = groups.filter((group) => !group.hidden);
  const ids = new Set(shown.map((group) => group.id));
  const everyGroup = shown.length === groups.length;

  // Children come first, so that a branch stays, dimmed, while one below it passes.
  for (const row of all(section, "[data-groups]").reverse()) {
    const passes = everyGroup || (row.dataset.groups ?? "").split(" ").some((id) => ids.has(id));
    row.classList.toggle("dimmed", !passes);
    row.hidden = !passes && !row.querySelector("[data-groups]:not([hidden])");
  }
  for (const view of all(section, "[data-view]")) {
    view.hidden = view.dataset.view !== valueOf(section, ".views :checked");
  }
  const goroutines = shown.reduce((sum, group) => sum + Number(group.dataset.count), 0);
  all(section, "[role=status]")[0].textContent = `Groups shown: ${shown.length} of ${groups.length}. Goroutines in them: ${goroutines}.`;
}

/** Shows the page that the address names, and opens the group that it names. */
function route() {
  const pages = all(document, ".page");
  const target = document.getElementById(location.hash.slice(1));
  for (const page of pages) {
    page.hidden = page !== (target?.closest(".page") ?? pages[0]);
  }
  if (target instanceof HTMLDetailsElement) {
    all(target.closest(".goroutines") ?? document, "[value=groups]")[0].click();
    target.open = true;
    target.hidden = false;
    all(target, "summary")[0].focus();
    target.scrollIntoView();
  } else if (target) {
    target.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
}

/**
 * Copies a bug as Markdown. Where the browser forbids that, it shows the text, selected.
 * @param {HTMLElement} button
 * @param {HTMLTextAreaElement} markdown
 */
async function copy(button, markdown) {
  try {
    await navigator.clipboard.writeText(markdown.value);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy as Markdown"), 2000);
  } catch {
    markdown.hidden = false;
    markdown.select();
  }
}

for (const section of all(document, ".goroutines")) {
  all(section, ".controls")[0].hidden = false;
  section.addEventListener("input", () => filter(section));
  filter(section);
}
for (const bug of all(document, "article")) {
  const button = all(bug, ".copy")[0];
  button.hidden = false;
  button.addEventListener("click", () => copy(button, /** @type {HTMLTextAreaElement} */ (all(bug, ".markdown")[0])));
}
// A link to where the address already points changes nothing, but must still open its group.
document.addEventListener("click", (event) => {
  if (event.target instanceof Element && event.target.closest("a")?.href === location.href) {
    route();
  }
});
addEventListener("hashchange", route);
route();
