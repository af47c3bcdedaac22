// Draws the reader's choice: the levels as bars, and a row for each cluster.

const MEAN_DIGITS = 3;

// In this order each level's clusters lie under the one that they divide.
const nestedPieces = [...allPieces].sort((a, b) =>
  levels.reduce((order, { clusterOf }) => order || clusterOf[a] - clusterOf[b], 0),
);

function barOf(clusters) {
  const codes = codesIn(clusters);
  return [...grouped(nestedPieces, (piece) => codes[piece])].map(([code, pieces]) =>
    element("i", { style: `flex-grow: ${sizeOf(pieces)}; background: ${clusters[code].colour}` }),
  );
}

function levelRow(level, onchange) {
  const title = element("span", { className: "title", title: level.title }, level.title);
  const input = element("input", { type: "radio", name: "level", onclick: onchange });
  return element("label", {}, input, title, element("span", { className: "bar" }), element("span", { className: "count" }));
}

// The chosen level's bar shows the reader's edits.
function drawLevels(choice) {
  levels.forEach((level, place) => {
    const [input, , bar, count] = byId("settle-levels").children[place].children;
    input.checked = level === choice.level;
    const { clusters } = input.checked ? choice : level;
    const remark = input.checked && choice.edits.count ? "edited" : level.isReported ? "reported" : "";
    input.setAttribute("aria-label", `${level.title}: ${counted(clusters.length, "cluster")}${remark && `, ${remark}`}`);
    bar.replaceChildren(...barOf(clusters));
    count.replaceChildren(element("b", {}, clusters.length), ` ${remark}`);
  });
}

function markerChip({ name, isIndicator, isHigh, here, elsewhere }) {
  // With as many digits as it takes to tell the two apart.
  const digits = MEAN_DIGITS + Math.max(0, Math.floor(Math.log10(Math.abs(here / (here - elsewhere) || 1))));
  const shown = (value) => (isIndicator ? percent(value) : rounded(value, Math.min(digits, 15)));
  const direction = isIndicator ? (isHigh ? "more often" : "less often") : isHigh ? "high" : "low";
  const means = element("small", {}, `${shown(here)} vs ${shown(elsewhere)}`);
  return element("span", { className: `marker ${isHigh ? "high" : "low"}` }, `${direction} `, element("b", {}, name), " ", means);
}

function markersOf(choice, cluster) {
  if (!sums || choice.clusters.length < 2) return [];
  cluster.markers ??= leadingMarkers(cluster.pieces);
  return cluster.markers.length ? cluster.markers.map(markerChip) : ["No single variable is specific to it."];
}

function labelled(label, control) {
  control.setAttribute("aria-label", label);
  return control;
}

// `on` has what to do when the reader ticks, names, splits or points at the cluster.
function clusterRow(choice, code, on) {
  const [cluster, label] = [choice.clusters[code], choice.level.ownLabels?.[code]];
  const [size, parts, called] = [sizeOf(cluster.pieces), label ? 1 : partsOf(choice, cluster).length, `cluster ${label ?? code + 1}`];
  const tick = labelled(`Tick ${called}, of ${size.toLocaleString("en")}`, element("input", { type: "checkbox", onchange: on.tick }));
  const name = element("input", { type: "text", value: ownName(choice, cluster), placeholder: label ?? "Name it", maxLength: 200 });
  Object.assign(name, { autocomplete: "off", spellcheck: false, oninput: () => on.name(name.value) });
  const splitting = parts > 1 ? `Split in ${parts}` : "Split";
  const split = element("button", { type: "button", onclick: on.split, ariaDisabled: parts < 2 }, splitting);
  const markers = element("p", { className: "markers", id: `settle-markers-${code}` }, ...markersOf(choice, cluster));
  name.setAttribute("aria-describedby", markers.id);
  const point = (isOver) => (event) => event.pointerType === "touch" || on.point(isOver);
  return element(
    "li",
    { style: `--colour: ${cluster.colour}` },
    element("label", { onpointerenter: point(true), onpointerleave: point(false) }, tick, element("b", {}, label ? "" : code + 1)),
    labelled(`Name of ${called}`, name),
    element("span", { className: "size" }, element("b", {}, size.toLocaleString("en")), ` ${percent(size / data.total)}`),
    labelled(`${splitting}: ${called}`, split),
    markers,
  );
}

// The choice as one of the map's colourings.
function colouringOf(choice) {
  const [codes, names] = [codesIn(choice.clusters), namesOf(choice)];
  const shown = choice.clusters.map((cluster, code) =>
    choice.level.ownLabels ? names[code] : `${code + 1} ${ownName(choice, cluster)}`.trim(),
  );
  return {
    codes: data.settling.pieceOf.map((piece) => codes[piece]),
    names,
    levels: shown,
    labels: shown,
    entryOfLevel: shown.map((_, code) => code),
    legend: shown.map((name, code) => [name, choice.clusters[code].colour]),
    pointColours: undefined,
  };
}
