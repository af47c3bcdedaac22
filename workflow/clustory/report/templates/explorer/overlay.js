// What lies over the plot: a ring round each found row, each cluster's number, and a few rows' names.

const MAX_RINGED_ROWS = 30;
const MAX_NUMBERED_CLUSTERS = 30;
const MAX_NAME_LENGTH = 24;
const MIN_POINTS_FOR_NUMBERS = 200;
const MIN_NUMBERED_MEMBERS = 5;
const CELL = 4; // pixels on a side of the grid in which points are counted
const NUMBER_REACH = 3; // cells from a number's centre that it covers, with a margin
const MAX_NUMBER_SHIFT = 24; // cells from the middle of its cluster
// What counts against a place, in cells of distance from that middle.
const COST = { coveredPoint: 12, otherNumber: 1000, nearOtherCluster: 40, farFromMembers: 1000 };

const ringedRows = () => (state.found.length <= MAX_RINGED_ROWS ? state.found : []);

function placed(className, x, y, style, ...children) {
  return element("span", { className, style: `left: ${x}px; top: ${y}px; ${style}` }, ...children);
}

// A function that counts the points in a square round a cell, from a table of cumulative sums.
function pointCounter(cells) {
  const [width, height] = [plot.clientWidth, plot.clientHeight].map((side) => Math.ceil(side / CELL) + 1);
  const sums = Array.from({ length: width + 1 }, () => new Int32Array(height + 1));
  for (const [x, y] of cells) sums[x + 1][y + 1] += 1;
  for (let x = 1; x <= width; x++) {
    for (let y = 1; y <= height; y++) sums[x][y] += sums[x - 1][y] + sums[x][y - 1] - sums[x - 1][y - 1];
  }
  const before = (x, y) => sums[Math.max(0, Math.min(width, x))][Math.max(0, Math.min(height, y))];
  return (x, y, reach) =>
    before(x + reach, y + reach) - before(x - reach, y + reach) - before(x + reach, y - reach) + before(x - reach, y - reach);
}

// The cell of the member that is nearest to the cluster's median.
function middleOf(cells) {
  const [x, y] = [0, 1].map((axis) => Int32Array.from(cells, (cell) => cell[axis]).sort()[cells.length >> 1]);
  const distance = (cell) => Math.hypot(cell[0] - x, cell[1] - y);
  return cells.reduce((best, cell) => (distance(cell) < distance(best) ? cell : best));
}

function fitsInFrame(x, y) {
  return Math.min(x, y, plot.clientWidth / CELL - x, plot.clientHeight / CELL - y) >= NUMBER_REACH;
}

// A place beside the cluster's own points that hides as few as can be. `taken` are other numbers.
function placeForNumber(cells, all, taken) {
  const [own, [middleX, middleY]] = [pointCounter(cells), middleOf(cells)];
  let best = { cost: Infinity, x: middleX, y: middleY };
  for (let x = middleX - MAX_NUMBER_SHIFT; x <= middleX + MAX_NUMBER_SHIFT; x++) {
    for (let y = middleY - MAX_NUMBER_SHIFT; y <= middleY + MAX_NUMBER_SHIFT; y++) {
      if (!fitsInFrame(x, y)) continue;
      const members = own(x, y, NUMBER_REACH + 1);
      const strangers = 1 - own(x, y, 2 * NUMBER_REACH) / Math.max(1, all(x, y, 2 * NUMBER_REACH));
      const isTaken = taken.some((other) => Math.max(Math.abs(other.x - x), Math.abs(other.y - y)) < 2 * NUMBER_REACH);
      const cost =
        Math.hypot(x - middleX, y - middleY) +
        COST.coveredPoint * Math.log2(1 + all(x, y, NUMBER_REACH)) +
        COST.nearOtherCluster * strangers +
        COST.farFromMembers * (members === 0) +
        COST.otherNumber * isTaken;
      if (cost < best.cost) best = { cost, x, y };
    }
  }
  return best;
}

function clusterNumbers(view) {
  const { colouring } = state;
  if (!partitions.includes(colouring) || colouring.legend.length > MAX_NUMBERED_CLUSTERS) return [];
  if (rows.length < MIN_POINTS_FOR_NUMBERS && !colouring.isAlwaysNumbered) return [];
  const cellOf = (row) => [Math.floor(view.x(row) / CELL), Math.floor(view.y(row) / CELL)];
  const visible = rows.filter(view.holds);
  const [all, taken] = [pointCounter(visible.map(cellOf)), []];
  return [...grouped(visible, (row) => colouring.codes[row])]
    .filter(([, members]) => members.length >= MIN_NUMBERED_MEMBERS || colouring.isAlwaysNumbered)
    .map(([code, members]) => {
      const place = placeForNumber(members.map(cellOf), all, taken);
      taken.push(place);
      const style = `border-color: ${colouring.legend[code][1]}`;
      return placed("cluster-number", place.x * CELL, place.y * CELL, style, nameOf(colouring, code).slice(0, MAX_NAME_LENGTH));
    });
}

// Each name goes on the side away from the nearest other point.
function pointNames(view) {
  if (!namesFit()) return [];
  return rows.filter(view.holds).map((row) => {
    const distance = (other) => (other === row ? Infinity : Math.hypot(view.x(other) - view.x(row), view.y(other) - view.y(row)));
    const nearest = rows.reduce((best, other) => (distance(other) < distance(best) ? other : best));
    const shift = view.y(nearest) < view.y(row) ? pointSize() + 3 : -pointSize() - 3;
    return placed("point-name", view.x(row), view.y(row) + shift, "", data.shortIds[row]);
  });
}

function drawOverlay() {
  const view = currentView();
  const ring = (row) => placed("ring", view.x(row), view.y(row), `width: ${ringSize()}px`);
  byId("overlay").replaceChildren(...clusterNumbers(view), ...pointNames(view), ...ringedRows().filter(view.holds).map(ring));
  // A long name must not run out of the frame.
  for (const label of byId("overlay").querySelectorAll(".cluster-number, .point-name")) {
    const half = label.offsetWidth / 2 + 2;
    label.style.left = `${Math.max(half, Math.min(plot.clientWidth - half, label.offsetLeft))}px`;
  }
}
