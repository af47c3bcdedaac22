// The lasso, the zoom's box, and clicks on the map.

const MIN_DRAG = 6; // pixels; less is a click

function pixelOf(event) {
  const frame = plot.getBoundingClientRect();
  return [event.clientX - frame.left, event.clientY - frame.top];
}

// A point is inside if a ray from it crosses the outline an odd number of times.
function rowsInside(outline) {
  const view = currentView();
  return rows.filter((row) => {
    const [x, y] = [view.x(row), view.y(row)];
    let [inside, from] = [false, outline.at(-1)];
    for (const to of outline) {
      const crosses = from[1] > y !== to[1] > y;
      if (crosses && x < from[0] + ((y - from[1]) / (to[1] - from[1])) * (to[0] - from[0])) inside = !inside;
      from = to;
    }
    return inside && view.holds(row);
  });
}

function listenToDrags() {
  let path = []; // in pixels, since the press
  const showOutline = (corners) => byId("outline").setAttribute("points", corners.join(" "));
  const box = ([x0, y0], [x1, y1]) => [[x0, y0], [x1, y0], [x1, y1], [x0, y1]];
  const isFar = ([x, y]) => Math.hypot(x - path[0][0], y - path[0][1]) >= MIN_DRAG;
  plot.addEventListener("pointerdown", (event) => {
    if (event.button || !event.isPrimary) return;
    path = [pixelOf(event)];
    plot.setPointerCapture(event.pointerId);
  });
  plot.addEventListener("pointermove", (event) => {
    if (!path.length || !event.isPrimary) return;
    path.push(pixelOf(event));
    if (state.drag) showOutline(state.drag === "zoom" ? box(path[0], path.at(-1)) : path);
  });
  plot.addEventListener("pointerup", (event) => {
    if (!path.length || !event.isPrimary) return;
    if (!path.some(isFar)) state.onClick?.(rowAt(event));
    else if (state.drag === "lasso") pick(rowsInside(path), event.shiftKey);
    else if (state.drag && isFar(path.at(-1))) update({ zoom: currentView().zoomTo(path[0], path.at(-1)) });
  });
  plot.addEventListener("lostpointercapture", () => showOutline((path = [])));
  plot.addEventListener("dblclick", () => (state.drag === "lasso" ? pick([]) : update({ zoom: null })));
}
