// The reader's choice of clusters, the changes that can be made to it, and the settings that repeat it.
// A choice is never changed, so that Undo can keep the earlier ones. It has
//   level: the one that the reader started from;
//   clusters: in the order of their numbers, each with its pieces (see report/settling.py) and colour;
//   edits: `use`, `split` and `merge`, as analysis/assessment/editing.py applies them;
//   names: by a cluster's key, so that a name stays with its members.

const { sizes: pieceSizes, levels, run, spareColours } = data.settling;
const allPieces = pieceSizes.map((_, piece) => piece);

const keyOf = (pieces) => pieces.join();
const sizeOf = (pieces) => pieces.reduce((sum, piece) => sum + pieceSizes[piece], 0);
const bySize = (a, b) => sizeOf(b) - sizeOf(a) || a[0] - b[0];
const dividedBy = (pieces, labelOf) => [...grouped(pieces, labelOf).values()];

function clustersIn({ clusterOf, colours }) {
  const members = grouped(allPieces, (piece) => clusterOf[piece]);
  return colours.map((colour, code) => ({ pieces: members.get(code), colour }));
}

for (const level of levels) level.clusters = clustersIn(level);

// Each piece's cluster, from 0.
function codesIn(clusters) {
  const codes = [];
  clusters.forEach(({ pieces }, code) => pieces.forEach((piece) => (codes[piece] = code)));
  return codes;
}

// The edits that make these clusters of a level's, or null. A run splits a cluster once, and merges only whole ones.
function editsFrom(level, clusters) {
  const [codes, split, whole] = [codesIn(clusters), [], []];
  const isCluster = (part) => keyOf(part) === keyOf(clusters[codes[part[0]]].pieces);
  for (const [code, { pieces }] of level.clusters.entries()) {
    if (pieces.every((piece) => codes[piece] === codes[pieces[0]])) whole.push(code + 1);
    else if (dividedBy(pieces, (piece) => level.partOf[piece]).every(isCluster)) split.push(code + 1);
    else return null;
  }
  const merge = dividedBy(whole, (number) => codes[level.clusters[number - 1].pieces[0]]).filter((set) => set.length > 1);
  return { use: level, split, merge, count: split.length + merge.flat().length };
}

// Whether an edit has the numbers of one of the run's, but of another level. A rerun would take it
// for the old one, gone to other members, and stop (pipeline/numbering.py).
function echoesRun({ use, split, merge }) {
  const own = runsChoice.edits;
  return use !== own.use && [...split, ...merge].map(String).some((edit) => [...own.split, ...own.merge].map(String).includes(edit));
}

// The choice with these clusters, or null if no run gives them. What one level cannot express, a finer
// one often can: a part of a split is a whole cluster there.
function withClusters(choice, clusters, names) {
  const [edits] = [choice.level, ...levels]
    .filter((level) => !level.ownLabels)
    .flatMap((level) => editsFrom(level, clusters) ?? [])
    .sort((a, b) => echoesRun(a) - echoesRun(b) || a.count - b.count);
  if (!edits) return null;
  const codeOf = (pieces) => edits.use.clusterOf[pieces[0]];
  const order = edits.count ? bySize : (a, b) => codeOf(a) - codeOf(b);
  const level = edits.count ? choice.level : edits.use;
  return { level, clusters: [...clusters].sort((a, b) => order(a.pieces, b.pieces)), edits, names };
}

function atLevel({ names }, level) {
  return { level, clusters: level.clusters, edits: editsFrom(level, level.clusters), names };
}

const runsClusters = clustersIn(run);
const runsChoice = {
  level: levels[run.level],
  clusters: runsClusters,
  edits: editsFrom(levels[run.level], runsClusters),
  names: new Map(run.names.map((name, code) => [keyOf(runsClusters[code].pieces), name])),
};

const ownName = (choice, { pieces }) => choice.names.get(keyOf(pieces)) ?? "";

// As a run keeps it: on one line, and with single spaces.
function withName(choice, { pieces }, typed) {
  const name = typed.replace(/[\s\p{Cc}\p{Cs}]+/gu, " ").trim();
  return { ...choice, names: new Map(choice.names).set(keyOf(pieces), name) };
}

// New clusters take this name. One that comes back, as when a merge is split, is as it was.
function inheriting(choice, made, name) {
  const entries = (clusters, text) => clusters.map(({ pieces }) => [keyOf(pieces), text]);
  return new Map([...entries(made, name), ...entries(choice.clusters, ""), ...choice.names]);
}

// A merged cluster falls into those that it was made of, and any other as the next finer level has it.
function partsOf(choice, { pieces }) {
  for (const { clusterOf, partOf } of [choice.level, ...levels.filter((level) => !level.ownLabels)]) {
    for (const labels of [clusterOf, partOf]) {
      const parts = dividedBy(pieces, (piece) => labels[piece]);
      if (parts.length > 1) return parts.sort(bySize);
    }
  }
  return [pieces];
}

// Both of these give the new choice, or else a sentence that says why there is none.
const OWN_LABELS = "Your own labels can be named, but not split or merged. Choose a level to edit its clusters.";

function afterSplit(choice, cluster) {
  if (choice.level.ownLabels) return OWN_LABELS;
  const parts = partsOf(choice, cluster);
  if (parts.length < 2) return "A run cannot divide this cluster any further. To look inside it, analyse it as a subset.";
  const taken = new Set(choice.clusters.map((each) => each.colour));
  const free = [cluster.colour, ...spareColours.filter((colour) => !taken.has(colour)), ...spareColours];
  const made = parts.map((pieces, place) => ({ pieces, colour: free[place % free.length] }));
  const clusters = [...choice.clusters.filter((each) => each !== cluster), ...made];
  const names = inheriting(choice, made, ownName(choice, cluster));
  return withClusters(choice, clusters, names) ?? `A run splits a cluster of ${choice.level.title} only once. Choose a level to go further.`;
}

function afterMerge(choice, merged) {
  if (choice.level.ownLabels) return OWN_LABELS;
  if (merged.length < 2) return "Tick two or more clusters to merge them.";
  if (merged.length === choice.clusters.length) return "Merging all would leave nothing to compare.";
  const made = { pieces: merged.flatMap((each) => each.pieces).sort((a, b) => a - b), colour: merged[0].colour };
  const clusters = [...choice.clusters.filter((each) => !merged.includes(each)), made];
  const names = inheriting(choice, [made], merged.map((each) => ownName(choice, each)).find(Boolean) ?? "");
  return withClusters(choice, clusters, names) ?? "A run cannot repeat this merge: the parts of a split that no level has can only be put together again.";
}

// Text that YAML reads as just that. JSON leaves a few characters bare that YAML would not.
const yamlText = (text) =>
  JSON.stringify(text).replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, (odd) => `\\u${odd.charCodeAt(0).toString(16).padStart(4, "0")}`);

// All four, so that they replace whatever the run had. They are indented as a dataset's settings are.
function settingsOf(choice) {
  const { use: level, split, merge } = choice.edits;
  const list = (items) => `[${items.join(", ")}]`;
  const names = choice.clusters.flatMap((cluster, code) => {
    const name = ownName(choice, cluster);
    return name ? `${level.ownLabels ? yamlText(level.ownLabels[code]) : code + 1}: ${yamlText(name)}` : [];
  });
  const use = /^[a-z]+_\w+$/.test(level.use) ? level.use : yamlText(level.use);
  const lines = [`use: ${use}`, `split: ${list(split)}`, `merge: ${list(merge.map(list))}`, `names: {${names.join(", ")}}`];
  return lines.map((line) => `    ${line}\n`).join("");
}

// The column `cluster_name` of a run, which has none unless some cluster is named.
function namesOf(choice) {
  const [own, { ownLabels }] = [choice.clusters.map((cluster) => ownName(choice, cluster)), choice.level];
  return ownLabels || own.some(Boolean) ? own.map((name, code) => name || (ownLabels?.[code] ?? String(code + 1))) : undefined;
}
