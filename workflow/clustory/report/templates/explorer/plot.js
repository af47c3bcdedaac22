// Draws the points on a canvas, and converts between the map's coordinates and pixels.

const MIN_WIDTH_FOR_NAMES = 450;
const PADDING = { plain: 0.05, withNames: 0.12 }; // round the whole map, as a share of its extent
const OPACITY = { plain: 0.9, faded: 0.13 };

const plot = byId("plot");

const pointSize = () => Math.max(2.5, Math.min(11, 150 / Math.sqrt(rows.length + 100)));
const ringSize = () => pointSize() + 12;
const namesFit = () => data.shortIds && plot.clientWidth >= MIN_WIDTH_FOR_NAMES;

function wholeMap() {
  const range = (values) => {
    const known = values.filter(Number.isFinite);
    const [least, most] = [Math.min, Math.max].map((extreme) => known.reduce((a, b) => extreme(a, b), known[0] ?? 0));
    const room = (namesFit() ? PADDING.withNames : PADDING.plain) * (most - least);
    return [least - room, most + room];
  };
  return { x: range(state.map.x), y: range(state.map.y) };
}

// The map as it is now shown, with both axes on one scale. Pixels count from the plot's top left.
function currentView() {
  const [width, height, { x, y }] = [plot.clientWidth, plot.clientHeight, state.map];
  const { x: [left, right], y: [bottom, top] } = state.zoom ?? wholeMap();
  const unit = Math.max((right - left) / width, (top - bottom) / height) || 1;
  const [middleX, middleY] = [(left + right) / 2, (bottom + top) / 2];
  const view = {
    x: (row) => width / 2 + (x[row] - middleX) / unit,
    y: (row) => height / 2 - (y[row] - middleY) / unit,
    holds: (row) => Math.abs(view.x(row) - width / 2) <= width / 2 && Math.abs(view.y(row) - height / 2) <= height / 2,
    // The zoom that shows a box of pixels.
    zoomTo: ([x0, y0], [x1, y1]) => ({
      x: [Math.min(x0, x1), Math.max(x0, x1)].map((pixel) => middleX + (pixel - width / 2) * unit),
      y: [Math.max(y0, y1), Math.min(y0, y1)].map((pixel) => middleY - (pixel - height / 2) * unit),
    }),
  };
  return view;
}

function drawPlot() {
  const { colouring, map } = state;
  const [view, pen, radius] = [currentView(), plot.getContext("2d"), pointSize() / 2];
  const bright = new Set([...state.highlighted, ...selectedRows()]);
  [plot.width, plot.height] = [plot.clientWidth, plot.clientHeight].map((side) => Math.round(side * devicePixelRatio));
  pen.scale(devicePixelRatio, devicePixelRatio);
  colouring.pointColours ??= rows.map((row) => colourOf(colouring, row));
  for (const row of rows) {
    const isFaded = bright.size > 0 && !bright.has(row);
    pen.globalAlpha = isFaded ? OPACITY.faded : OPACITY.plain;
    pen.globalCompositeOperation = isFaded ? "destination-over" : "source-over";
    pen.fillStyle = colouring.pointColours[row];
    pen.beginPath();
    pen.arc(view.x(row), view.y(row), radius, 0, 2 * Math.PI);
    pen.fill();
  }
  [byId("x-axis").textContent, byId("y-axis").textContent] = map.axes;
  plot.setAttribute("aria-label", `${map.title}: ${counted(rows.length, "point")}, coloured by ${colouring.title}`);
}
