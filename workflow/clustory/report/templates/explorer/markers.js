// The one ranking of markers, and those of any set of pieces, from the sums of report/piece_markers.py.
// It mirrors analysis/assessment/markers.py and `Profiles.leading`, and a test holds them equal.

const sums = data.settling.markers;

// So that rounding errors break no tie. NaN, where one side has no values, becomes 0.
const toPlaces = (value) => Math.round(value * 1e12) / 1e12 || 0;
const standsOut = ({ separation }) => separation >= data.ranking.minTelling;

// A variable's sum over the flagged pieces, and over the others.
function sides(values, variable, isMember) {
  const found = [0, 0];
  isMember.forEach((flag, piece) => (found[flag ? 0 : 1] += values[variable * isMember.length + piece]));
  return found;
}

// `known` and `others` count the values on each side, whose means are `here` and `elsewhere`.
// `unit` is the smallest count, or 0 if the values are no counts.
function scoresOf({ auc, known, others, here, elsewhere }, unit) {
  const separation = Math.abs(2 * auc - 1) * (1 - 2 * Math.sqrt((known + others + 1) / (12 * known * others)));
  const error = Math.sqrt(unit * (here / known + elsewhere / others));
  const contrast = Math.max(Math.abs(here - elsewhere) - 2 * error, 0) / (here + elsewhere);
  const weight = contrast ** 2 * (here > elsewhere ? 1 : data.ranking.weightOfAbsence);
  return { separation: toPlaces(separation), specificity: toPlaces(separation * (unit ? weight : 1)) };
}

function measure(variable, isMember) {
  const summed = (values) => sides(values, variable, isMember);
  const [[known, others], totals] = [summed(sums.known), summed(sums.total)];
  const [[twiceRankSum], [inside]] = [summed(sums.twiceRankSum), summed(sums.deviation)];
  const [here, elsewhere] = [totals[0] / known, totals[1] / others];
  const auc = (twiceRankSum - known * (known + 1)) / (2 * known * others);
  const scores = scoresOf({ auc, known, others, here, elsewhere }, sums.units[variable]);
  // Among equally specific variables, Cohen's d rises with the share of the squares between the sides.
  const between = (inside ** 2 * (1 / known + 1 / others)) / sums.squares[variable];
  const [name, isIndicator] = [sums.names[variable], sums.isIndicator[variable]];
  return { name, isIndicator, here, elsewhere, isHigh: auc > 0.5, ...scores, between: toPlaces(between) };
}

function leadingMarkers(pieces) {
  const isMember = data.settling.sizes.map(() => false);
  for (const piece of pieces) isMember[piece] = true;
  const ranked = sums.names
    .map((_, variable) => measure(variable, isMember))
    .sort((a, b) => b.specificity - a.specificity || b.between - a.between);
  // A category gives one level, and rather one that the members have.
  const found = new Map();
  for (const marker of ranked.slice(0, 4 * sums.most).filter(standsOut)) {
    const key = marker.isIndicator ? marker.name.split("=")[0] : marker;
    if (!found.has(key) || (marker.isHigh && !found.get(key).isHigh)) found.set(key, marker);
  }
  return [...found.values()].slice(0, sums.most);
}
