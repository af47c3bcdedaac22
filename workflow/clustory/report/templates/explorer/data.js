// The map's data, as report/explorer.py packs it, and how to read one row of it. The files of this
// folder are joined into one module in the order that scripts.html gives, so they share their names.
// Users' text reaches the page only as text nodes.

const ARRAYS = { u1: Uint8Array, u2: Uint16Array, u4: Uint32Array, f4: Float32Array, f8: Float64Array };

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const bytesOf = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
const unpacked = (type, buffer) => new ARRAYS[type](buffer);
const inflated = (base64) => new Response(new Blob([bytesOf(base64)]).stream().pipeThrough(new DecompressionStream("deflate")));

const data = JSON.parse(byId("explorer-data").textContent, (_, value) =>
  value?.base64 === undefined ? value : unpacked(value.type, bytesOf(value.base64).buffer),
);
const rows = data.ids.map((_, row) => row);
const colourings = Object.values(data.colourings).flat();
const { Partitions: partitions, Annotations: annotations, "Leading variables": variables } = data.colourings;

// All that the reader can change. The controls and the plot are drawn from it.
const state = {
  map: data.maps[data.mainMap],
  colouring: partitions[0],
  level: partitions[0], // the partition that counts while the colours show something else
  zoom: null, // the ranges of x and y, or null for the whole map
  drag: matchMedia("(pointer: coarse)").matches ? false : "lasso", // a finger must be able to scroll past the map
  picked: [], // the rows that were selected by hand
  found: [], // those that match the search
  highlighted: [], // those that stand out for the moment, beside the selection
  onClick: null, // what to do with a row that is clicked, or with undefined for a click beside all
};

// A search never replaces what was selected by hand.
const selectedRows = () => (state.picked.length ? state.picked : state.found);

const shownPartition = () => (partitions.includes(state.colouring) ? state.colouring : state.level);
const nameOf = (partition, code) => (partition.labels ?? partition.names)?.[code] ?? String(code + 1);
const entryOf = (colouring, row) => colouring.entryOfLevel[colouring.codes[row]];
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function grouped(members, keyOf) {
  const groups = new Map();
  for (const row of members) {
    const key = keyOf(row);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(row);
  }
  return groups;
}

// To so many significant digits, but with every digit before the decimal point.
function rounded(value, digits) {
  if (Number.isNaN(value)) return "(missing)";
  return String(Math.abs(value) >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
}

function valueOf(colouring, row) {
  if (colouring.codes) return colouring.levels[colouring.codes[row]];
  return rounded(colouring.values[row], colouring.digits);
}

function colourOf(colouring, row) {
  if (colouring.codes) return colouring.legend[entryOf(colouring, row)][1];
  const { values, low, high, stops } = colouring;
  if (Number.isNaN(values[row])) return data.missingColour;
  const place = Math.max(0, Math.min(1, (values[row] - low) / (high - low))) * (stops.length - 1);
  const [below, above] = [stops[Math.floor(place)], stops[Math.ceil(place)]];
  const channel = (colour, at) => parseInt(colour.slice(at, at + 2), 16);
  const mixed = (at) => channel(below, at) + (place % 1) * (channel(above, at) - channel(below, at));
  return `rgb(${[1, 3, 5].map((at) => Math.round(mixed(at)))})`;
}
