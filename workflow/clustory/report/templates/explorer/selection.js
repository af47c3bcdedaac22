// Describes the selection: one row by its values, and several by what sets them apart from the rest.

const MAX_MARKS = 5;
const MIN_TRUSTED_POINTS = 10;
const MAX_LISTED_CLUSTERS = 4;

const mean = (members, values) => members.reduce((sum, row) => sum + values[row], 0) / members.length;

function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share >= 0.995 && share < 1 ? ">99%" : `${Math.round(100 * share)}%`;
}

// The chance that a selected value is above another one, with a tie as half.
function areaUnderCurve(inside, outside, values) {
  const [ours, others] = [inside, outside].map((members) => Float64Array.from(members, (row) => values[row]).sort());
  let [below, notAbove, wins] = [0, 0, 0];
  for (const value of ours) {
    while (others[below] < value) below++;
    while (others[notAbove] <= value) notAbove++;
    wins += (below + notAbove) / 2;
  }
  return wins / ours.length / others.length;
}

// The AUC of a yes or no follows from the two shares.
function shareMark(name, here, elsewhere) {
  const direction = here > elsewhere ? "more often" : "less often";
  return { auc: (1 + here - elsewhere) / 2, direction, name, here, elsewhere, shown: percent };
}

function numberMark({ title, values, meanDigits, isIndicator }, inside, outside) {
  const [here, elsewhere] = [mean(inside, values), mean(outside, values)];
  if (isIndicator) return shareMark(title, here, elsewhere);
  const [auc, shown] = [areaUnderCurve(inside, outside, values), (value) => rounded(value, meanDigits)];
  return { auc, direction: auc > 0.5 ? "high" : "low", name: title, here, elsewhere, shown };
}

// The level whose share in the selection is furthest above its share in the rest.
function levelMark({ title, codes, levels }, ...sides) {
  const [here, elsewhere] = sides.map((members) => {
    const counts = new Float64Array(levels.length);
    for (const row of members) counts[codes[row]] += 1;
    return counts.map((count) => count / members.length);
  });
  const excess = (level) => here[level] - elsewhere[level];
  const best = [...levels.keys()].reduce((a, b) => (excess(b) > excess(a) ? b : a));
  return shareMark(`${title}: ${levels[best]}`, here[best], elsewhere[best]);
}

function marksOf(inside) {
  const selected = new Set(inside);
  const outside = rows.filter((row) => !selected.has(row));
  const markOf = (each) => {
    const [ours, others] = [inside, outside].map((members) => members.filter((row) => !Number.isNaN(each.values?.[row])));
    const mark = (each.codes ? levelMark : numberMark)(each, ours, others);
    return { ...mark, ...scoresOf({ ...mark, known: ours.length, others: others.length }, each.unit) };
  };
  return [...variables, ...annotations]
    .map(markOf)
    .filter(standsOut)
    .sort((a, b) => b.specificity - a.specificity)
    .slice(0, MAX_MARKS);
}

function marksTable(marks) {
  const line = (tag, first, ...numbers) =>
    element(
      "tr",
      {},
      element(tag, { className: "prose" }, ...first),
      ...numbers.map((text) => element(tag, { className: "number" }, text)),
    );
  const lines = marks.map(({ direction, name, here, elsewhere, auc, shown }) =>
    line("td", [`${direction} `, element("b", {}, name)], shown(here), shown(elsewhere), auc.toFixed(2)),
  );
  return element("table", {}, line("th", ["What marks them"], "Mean", "Elsewhere", "AUC"), ...lines);
}

function clustersOf(members) {
  const partition = shownPartition();
  const groups = [...grouped(members, (row) => partition.codes[row])].sort(([, a], [, b]) => b.length - a.length);
  const listed = groups.slice(0, MAX_LISTED_CLUSTERS);
  const parts = listed.map(([code, group]) => `${group.length.toLocaleString("en")} in cluster ${nameOf(partition, code)}`);
  if (groups.length > listed.length) parts.push(`the rest in ${groups.length - listed.length} more`);
  return `${parts.join(", ")} (${partition.title}).`;
}

function describeSeveral(members) {
  const clusters = element("p", {}, clustersOf(members));
  if (members.length === rows.length) return [clusters];
  const marks = marksOf(members);
  const some = variables.length < data.totalVariables ? `${variables.length} of the ` : "";
  const held = `${some}${counted(data.totalVariables, "variable")} and ${counted(annotations.length, "annotation")}`;
  const isFew = Math.min(members.length, rows.length - members.length) < MIN_TRUSTED_POINTS;
  const caution = marks.length && isFew ? " With so few points, some stand out by chance." : "";
  const scope = element("p", { className: "hint" }, `Compared with the other points on ${held}.${caution}`);
  return [clusters, marks.length ? marksTable(marks) : element("p", {}, "No single variable stands out."), scope];
}

function describeOne(row) {
  const shown = [shownPartition(), ...data.colourings.Trust, ...annotations, ...variables];
  const line = (each) => element("li", {}, `${each.title}: `, element("b", {}, valueOf(each, row)));
  return [element("p", {}, element("b", {}, data.ids[row])), element("ul", { tabIndex: 0 }, ...shown.map(line))];
}

function drawSelection() {
  const selected = selectedRows();
  byId("selection").hidden = !selected.length;
  if (!selected.length) return;
  byId("selection").replaceChildren(...(selected.length === 1 ? describeOne(selected[0]) : describeSeveral(selected)));
}
