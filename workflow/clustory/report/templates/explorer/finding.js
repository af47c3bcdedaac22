// Which rows a typed or pasted id means, and what became of an id that is not on the map.

const PLAIN_LETTERS = { ø: "o", ł: "l", đ: "d", ð: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe" };

// In lower case and without accents, whether those were typed with their letter or after it.
const folded = (text) =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/[^\0-\x7f]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);

// The id in a cell or a line of one of our CSV files, copied from an editor or a spreadsheet.
function idInLine(line) {
  const [, quoted, plain] = line.match(/^\s*"((?:[^"]|"")*)"(?:[,\t]|\s*$)|^([^\t]*)/);
  const cell = quoted?.replaceAll('""', '"') ?? plain;
  return cell.startsWith("'") && NEEDS_APOSTROPHE.test(cell.slice(1)) ? cell.slice(1) : cell;
}

// The rows of the map come first, then those that were dropped.
const knownIds = [...data.ids, ...data.dropped.flatMap((group) => group.ids)];
let foldedIds;

// Places in `knownIds`. The strictest reading that matches decides, so that any id can be found by itself.
function placesNamed(typed) {
  foldedIds ??= knownIds.map(folded);
  const id = idInLine(typed);
  const [composed, plain] = [id.trim().normalize(), folded(id.trim())];
  const readings = [
    (place) => knownIds[place] === typed,
    (place) => knownIds[place] === id,
    (place) => knownIds[place].trim().normalize() === composed,
    (place) => foldedIds[place].trim() === plain,
    (place) => plain && foldedIds[place].includes(plain),
  ];
  const places = [...knownIds.keys()];
  return places.filter(readings.find((matches) => places.some(matches)) ?? (() => false));
}

const rowsNamed = (typed) => placesNamed(typed).filter((place) => place < rows.length);

// For an id that matches no row of the map.
function whyNotFound(typed) {
  const ids = placesNamed(typed).map((place) => knownIds[place]);
  if (!ids.length) return `No such id${rows.length < data.total ? " in this sample" : ""}`;
  if (ids.length > 1) return `Only ${counted(ids.length, "id")} that were dropped match, such as ${ids[0]}`;
  const { among } = data.dropped.find((group) => group.ids.includes(ids[0]));
  return `${ids[0]} was dropped${among && ` (${among})`}, so it is in no cluster`;
}

// The zoom at which all these rows can be seen. For one row, the map moves and keeps its scale.
function zoomShowing(found) {
  if (!state.zoom || found.every(currentView().holds)) return state.zoom;
  if (found.length > 1) return null;
  const around = (centre, [low, high]) => [centre - (high - low) / 2, centre + (high - low) / 2];
  return { x: around(state.map.x[found[0]], state.zoom.x), y: around(state.map.y[found[0]], state.zoom.y) };
}
