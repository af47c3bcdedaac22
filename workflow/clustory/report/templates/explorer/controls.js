// The menus, buttons and legend: each changes the state, and all are then drawn from it.

const dragButtons = document.querySelectorAll("[data-drag]");
const levelButtons = [...document.querySelectorAll("[data-level]")];
const levelOf = (button) => partitions.find((each) => each.name === button.dataset.level);
const swatch = (colour) => element("span", { className: "swatch", style: `background: ${colour}` });

function drawLegend() {
  const { colouring } = state;
  const entries = colouring.legend?.map(([name, colour], entry) => {
    const onclick = (event) => pick(rows.filter((row) => entryOf(colouring, row) === entry), event.shiftKey);
    return element("button", { title: `Select ${name}`, onclick }, swatch(colour), name);
  }) ?? [
    colouring.ends[0],
    element("span", { className: "ramp", style: `background: linear-gradient(90deg, ${colouring.stops})` }),
    colouring.ends[1],
  ];
  if (colouring.values?.some(Number.isNaN)) {
    entries.push(element("span", {}, swatch(data.missingColour), "(missing)"));
  }
  byId("legend").replaceChildren(...entries);
}

function searchStatus() {
  const [typed, { picked, found }] = [byId("search").value, state];
  if (!typed.trim()) return "";
  if (!found.length) return whyNotFound(typed);
  if (found.length === 1) return `${data.ids[found[0]]} is in cluster ${valueOf(shownPartition(), found[0])}`;
  return `${counted(found.length, "id")} match${picked.length ? ", and Enter selects them" : ""}`;
}

function update(changes) {
  Object.assign(state, changes);
  const picked = state.picked.length ? `${state.picked.length.toLocaleString("en")} selected` : "";
  byId("choose-map").value = data.maps.indexOf(state.map);
  byId("choose-colour").value = colourings.indexOf(state.colouring);
  byId("caution").textContent = state.map.caution;
  byId("status").textContent = [picked, searchStatus()].filter(Boolean).join(" · ");
  byId("download").disabled = !selectedRows().length;
  byId("saved").textContent = "";
  plot.classList.toggle("draggable", Boolean(state.drag));
  for (const button of dragButtons) button.setAttribute("aria-pressed", button.dataset.drag === state.drag);
  for (const button of levelButtons) button.setAttribute("aria-pressed", levelOf(button) === shownPartition());
  if (changes.colouring) drawLegend();
  if (changes.colouring || changes.level || changes.picked || changes.found) drawSelection();
  drawPlot();
  drawOverlay();
  showTooltip();
}

// Selects rows by hand, which ends a search.
function pick(chosen, adds = false, changes = {}) {
  byId("search").value = "";
  const picked = [...new Set(adds ? [...state.picked, ...chosen] : chosen)].sort((a, b) => a - b);
  update({ picked, found: [], ...changes });
}

function search() {
  const typed = byId("search").value;
  const found = typed.trim() ? rowsNamed(typed) : [];
  update({ found, zoom: zoomShowing(found) });
}

// Several lines, such as a download's, select their rows. The box itself would join them into one.
function pasteIds(event) {
  const lines = event.clipboardData.getData("text").split(/[\r\n]+/).filter(Boolean);
  if (lines.length < 2) return;
  event.preventDefault();
  const rowOf = new Map(data.ids.map((id, row) => [id, row]));
  const matched = lines.map((line) => rowOf.get(idInLine(line)) ?? rowOf.get(line.trim()));
  const lacking = lines.filter((line, place) => matched[place] === undefined && !/^\s*id\b/.test(line));
  if (matched.some(Number.isInteger)) pick(matched.filter(Number.isInteger), false, { zoom: null });
  if (lacking.length) byId("saved").textContent = `Not on the map: ${counted(lacking.length, "line")}, such as ${idInLine(lacking[0])}.`;
}

function colourBy(colouring) {
  update({ colouring, level: levelButtons.map(levelOf).includes(colouring) ? colouring : state.level });
}

function setUpControls() {
  byId("choose-map").append(...data.maps.map((map, index) => new Option(map.title, index)));
  for (const [label, group] of Object.entries(data.colourings)) {
    const options = group.map((each) => new Option(each.title, colourings.indexOf(each)));
    if (group.length) byId("choose-colour").append(element("optgroup", { label }, ...options));
  }
  byId("choose-map").onchange = ({ target }) => update({ map: data.maps[target.value], zoom: null });
  byId("choose-colour").onchange = ({ target }) => colourBy(colourings[target.value]);
  for (const button of levelButtons) button.onclick = () => colourBy(levelOf(button));
  for (const button of dragButtons) {
    // A second tap lets a finger scroll the page again.
    const { drag } = button.dataset;
    button.onclick = ({ pointerType }) => update({ drag: pointerType === "touch" && state.drag === drag ? false : drag });
  }
  byId("reset").onclick = () => pick([], false, { zoom: null });
  byId("search").oninput = search;
  byId("search").onpaste = pasteIds;
  byId("search").onkeydown = ({ key, shiftKey }) => {
    if (key === "Enter" && state.found.length) pick(state.found, shiftKey);
  };
  byId("download").onclick = () => (byId("saved").textContent = downloadSelection());
}

setUpControls();
listenToPointer();
listenToDrags();
byId("explorer").hidden = false;
byId("findings").classList.add("explorable");
drawLegend();
// This also draws the map at first. In print the plot has no width.
new ResizeObserver(() => {
  if (!plot.clientWidth) return;
  update({});
  plot.dataset.ready = "true";
}).observe(plot);
