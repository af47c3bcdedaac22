// The leading markers of any set of pieces, from the sums of report/piece_markers.py.
// It mirrors analysis/assessment/markers.py and `Profiles.leading`, and a test holds them equal.

const sums = data.settling.markers;

// A variable's sum over the flagged pieces, and over the others.
function sides(values, variable, isMember) {
  const found = [0, 0];
  isMember.forEach((flag, piece) => (found[flag ? 0 : 1] += values[variable * isMember.length + piece]));
  return found;
}

function measure(variable, isMember) {
  const [[known, others], [total, totalElsewhere], [twiceRankSum], [inside]] = ["known", "total", "twiceRankSum", "deviation"].map(
    (name) => sides(sums[name], variable, isMember),
  );
  const [here, elsewhere] = [total / known, totalElsewhere / others];
  const auc = (twiceRankSum - known * (known + 1)) / (2 * known * others);
  const error = Math.sqrt((known + others + 1) / (12 * known * others));
  let specificity = Math.abs(2 * auc - 1) * (1 - 2 * error);
  if (sums.unit) {
    const [high, low] = [Math.max(here, elsewhere), Math.min(here, elsewhere)];
    const prior = sums.priorCounts * sums.unit * (1 / known + 1 / others);
    const fold = (high * (1 + 1 / sums.maxFold) + prior) / (low + high / sums.maxFold + prior);
    specificity *= (Math.log2(fold) / 2) * (here > elsewhere ? 1 : sums.weightOfAbsence);
  }
  // Among equally specific variables, Cohen's d rises with the share of the squares between the sides.
  const between = (inside ** 2 * (1 / known + 1 / others)) / sums.squares[variable];
  const [name, isIndicator] = [sums.names[variable], sums.isIndicator[variable]];
  return { name, isIndicator, here, elsewhere, isHigh: auc > 0.5, specificity: toPlaces(specificity), between: toPlaces(between) };
}

const toPlaces = (value) => Math.round(value * 1e12) / 1e12 || 0;

function leadingMarkers(pieces) {
  const isMember = data.settling.sizes.map(() => false);
  for (const piece of pieces) isMember[piece] = true;
  const ranked = sums.names
    .map((_, variable) => measure(variable, isMember))
    .sort((a, b) => b.specificity - a.specificity || b.between - a.between);
  // A category gives one level, and rather one that the members have.
  const found = new Map();
  for (const marker of ranked.slice(0, 4 * sums.most).filter((each) => each.specificity >= sums.minTelling)) {
    const key = marker.isIndicator ? marker.name.split("=")[0] : marker;
    if (!found.has(key) || (marker.isHigh && !found.get(key).isHigh)) found.set(key, marker);
  }
  return [...found.values()].slice(0, sums.most);
}
