// The tooltip: it names the point under a mouse or a finger, and otherwise the one that was found.

const MAX_TOOLTIP_ANNOTATIONS = 8;
const POINTER_REACH = { mouse: 12, pen: 12, touch: 24 }; // in pixels

// Within a ring, its own row wins over a neighbour that is closer to the pointer.
function rowAt(event) {
  const [view, [x, y]] = [currentView(), pixelOf(event)];
  const distance = (row) => Math.hypot(view.x(row) - x, view.y(row) - y);
  const nearest = (among, reach) =>
    among
      .filter((row) => distance(row) <= reach && view.holds(row))
      .sort((a, b) => distance(a) - distance(b))[0];
  return nearest(ringedRows(), ringSize() / 2 + 2) ?? nearest(rows, POINTER_REACH[event.pointerType]);
}

function tooltipLines(row) {
  const partition = shownPartition();
  const titleOf = (each) => (each === partitions[0] ? "Cluster" : each.title);
  const shown = new Set([partition, state.colouring, ...annotations.slice(0, MAX_TOOLTIP_ANNOTATIONS)]);
  return [data.ids[row], ...[...shown].map((each) => `${titleOf(each)}: ${valueOf(each, row)}`)];
}

function showTooltip(row = state.found.length === 1 ? state.found[0] : null) {
  const [tooltip, view] = [byId("tooltip"), currentView()];
  tooltip.hidden = row === null || !view.holds(row);
  if (tooltip.hidden) return;
  tooltip.replaceChildren(...tooltipLines(row).map((line) => element("div", {}, line)));
  const [x, y, offset] = [view.x(row), view.y(row), ringSize() / 2 + 4];
  tooltip.style.left = `${Math.max(0, x < plot.clientWidth / 2 ? x + offset : x - offset - tooltip.offsetWidth)}px`;
  tooltip.style.top = `${Math.max(0, Math.min(y + 10, plot.clientHeight - tooltip.offsetHeight))}px`;
}

function listenToPointer() {
  const name = (event) => showTooltip(rowAt(event));
  // A finger has no hover, so what it tapped stays named after it has left.
  plot.addEventListener("pointerup", name);
  plot.addEventListener("pointermove", (event) => event.buttons || name(event));
  plot.addEventListener("pointerleave", (event) => event.pointerType === "touch" || showTooltip());
}
