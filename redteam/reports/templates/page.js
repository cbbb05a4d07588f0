const filter = document.getElementById("filter");
const search = filter.querySelector("[type=search]");
const statuses = [...filter.querySelectorAll("[type=radio]")];
const menus = [...filter.querySelectorAll("select")];
const cases = [...document.querySelectorAll(".case")];
const reset = filter.querySelector("button");
const part = document.getElementById("part");
let texts;

// Without the page's own labels and counts, which every case has.
function ownWords(item) {
  const parts = item.querySelectorAll("summary b, .tags, .cause, .text, .call");
  const labels = menus.map((menu) => item.dataset[menu.name]);
  return [...labels, ...[...parts].map((part) => part.textContent)].join("\n").toLowerCase();
}

function matches(item, index) {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length) texts ??= cases.map(ownWords);
  const chosen = menus.every((menu) => !menu.value || item.dataset[menu.name] === menu.value);
  return chosen && words.every((word) => texts[index].includes(word));
}

function applyFilter() {
  const found = cases.filter(matches);
  const having = (status) => found.filter((item) => !status.value || item.dataset.status === status.value);
  for (const status of statuses) status.nextElementSibling.textContent = having(status).length;
  const shown = new Set(having(statuses.find((status) => status.checked)));
  for (const item of cases) item.hidden = !shown.has(item);
  document.getElementById("nothing").hidden = shown.size > 0;
  part.hidden = reset.hidden = controls.every((control) => !isSet(control));
  part.querySelector("b").textContent = shown.size;
}

function isSet(control) {
  return control.value && (control.type !== "radio" || control.checked);
}

function clearFilter() {
  statuses[0].checked = true;
  for (const control of [search, ...menus]) control.value = "";
  applyAndRemember();
}

function openCase(hash) {
  const item = cases.find((each) => `#${each.id}` === hash);
  if (!item) return;
  if (item.hidden) clearFilter();
  item.open = true;
  item.scrollIntoView();
}

// After Back, a browser puts the controls as they were, at a time of its own and with no event. So we do it.
const controls = [search, ...statuses, ...menus];
const property = (control) => (control.type === "radio" ? "checked" : "value");

function applyAndRemember() {
  applyFilter();
  history.replaceState(controls.map((control) => control[property(control)]), "");
}

function restore() {
  if (history.state?.length === controls.length) {
    controls.forEach((control, index) => (control[property(control)] = history.state[index]));
  }
  applyAndRemember();
}

for (const control of controls) control.autocomplete = "off";
filter.hidden = false;
restore();
openCase(location.hash);
filter.addEventListener("input", applyAndRemember);
// A click on the link to the case that is in the address already changes no hash.
addEventListener("click", ({ target }) => target.hash === location.hash && openCase(target.hash));
addEventListener("popstate", restore);
addEventListener("hashchange", () => openCase(location.hash));
reset.addEventListener("click", clearFilter);

let closed = [];
addEventListener("beforeprint", () => {
  closed = [...document.querySelectorAll(":is(.case, .worst, .more):not([open], [hidden])")];
  for (const item of closed) item.open = true;
});
addEventListener("afterprint", () => {
  for (const item of closed) item.open = false;
});
