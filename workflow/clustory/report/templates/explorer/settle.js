// The dialog in which the reader settles the clusters. It borrows the page's map while it is open.

const dialog = byId("settle");
const settled = { name: "settled", title: "Your clusters", isAlwaysNumbered: true };
const earlier = []; // the choices that Undo goes back to
let choice = runsChoice;
let handedOn = settingsOf(choice); // as last copied or downloaded
let typingIn = null; // the cluster whose name is being typed, which makes one step to undo

const clusterRows = () => [...byId("settle-clusters").children];
const tickOf = (row) => row.querySelector("[type=checkbox]");
const tickedCodes = () => clusterRows().flatMap((row, code) => (tickOf(row).checked ? code : []));
const say = (sentence) => (byId("settle-status").textContent = sentence);
const listed = (codes) => new Intl.ListFormat("en-GB").format(codes.map((code) => String(code + 1)));
const merging = () => afterMerge(choice, tickedCodes().map((code) => choice.clusters[code]));

// The ticked clusters stand out on the map, and so does one that is pointed at.
function highlight(...pointed) {
  const codes = new Set([...tickedCodes(), ...pointed]);
  state.highlighted = dialog.open ? rows.filter((row) => codes.has(settled.codes[row])) : [];
  drawPlot();
}

function drawMerge() {
  const [codes, isRefused] = [tickedCodes(), typeof merging() === "string"];
  byId("settle-merge").textContent = codes.length < 2 ? "Merge" : `Merge ${codes.length > 4 ? `these ${codes.length}` : listed(codes)}`;
  byId("settle-merge").ariaDisabled = isRefused;
}

function afterTick() {
  drawMerge();
  say(typeof merging() === "string" ? merging() : "Press Merge, or Enter.");
  highlight();
}

// All that depends on the names.
function drawNames() {
  Object.assign(settled, colouringOf(choice));
  byId("settle-settings").textContent = settingsOf(choice);
  byId("settle-undo").ariaDisabled = !earlier.length;
  byId("settle-reset").ariaDisabled = settingsOf(choice) === settingsOf(runsChoice);
}

function drawChoice() {
  const actions = (cluster, code) => ({
    tick: afterTick,
    name: (typed) => rename(cluster, typed),
    split: () => edit(afterSplit(choice, cluster), `Split ${code + 1} into`),
    point: (isOver) => (isOver ? highlight(code) : highlight()),
  });
  byId("settle-clusters").replaceChildren(...choice.clusters.map((each, code) => clusterRow(choice, code, actions(each, code))));
  drawLevels(choice);
  drawMerge();
  drawNames();
  update({ colouring: settled, level: settled, highlighted: [] });
}

function change(next, sentence) {
  earlier.push(choice);
  [choice, typingIn] = [next, null];
  drawChoice();
  say(sentence);
}

function rename(cluster, typed) {
  if (typingIn !== cluster) earlier.push(choice);
  [choice, typingIn] = [withName(choice, cluster, typed), cluster];
  drawNames();
  drawLegend();
  drawOverlay();
}

// After a split or a merge the clusters are numbered afresh, so the new ones are named and get the focus.
function edit(next, done) {
  if (typeof next === "string") return say(next);
  const made = next.clusters.flatMap((cluster, code) => (choice.clusters.includes(cluster) ? [] : code));
  change(next, `${done} the present ${listed(made)}. There are now ${next.clusters.length}, numbered by size.`);
  for (const code of made) clusterRows()[code].classList.add("new");
  tickOf(clusterRows()[made[0]]).focus();
}

function undo() {
  if (!earlier.length) return;
  const hadFocus = byId("settle-clusters").contains(document.activeElement);
  [choice, typingIn] = [earlier.pop(), null];
  drawChoice();
  say(`Undone. There are ${counted(choice.clusters.length, "cluster")}.`);
  if (hadFocus) byId("settle-undo").focus();
}

function tickClusterOf(row) {
  if (row === undefined || state.colouring !== settled) return;
  const listedRow = clusterRows()[settled.codes[row]];
  tickOf(listedRow).click();
  listedRow.scrollIntoView({ block: "nearest" });
}

// Every row's id and piece. Those beyond the map's sample are unpacked only now.
async function everyRow() {
  const { allRows, pieceOf } = data.settling;
  if (!allRows) return { ids: data.ids, pieces: [...pieceOf] };
  const pieces = [...unpacked(allRows.type, await inflated(allRows.pieces).arrayBuffer())];
  if (allRows.ids) return { ids: await inflated(allRows.ids).json(), pieces };
  return { ids: pieces.map((_, row) => String(row + 1)), pieces, idHeading: "row" };
}

async function downloadLabels() {
  const [{ pieces, ...rest }, codes] = [await everyRow(), codesIn(choice.clusters)];
  const remark = saveLabels("labels", { ...rest, codes: pieces.map((piece) => codes[piece]), names: namesOf(choice) });
  const order = rest.idHeading ? " The page has no room for their ids, so they are in the order of tables/clusters.csv." : "";
  say(`Saved the clusters of all ${counted(pieces.length, "observation")}.${order}${remark}`);
  handedOn = settingsOf(choice);
}

async function copySettings() {
  handedOn = settingsOf(choice);
  byId("settle-settings").classList.add("copied"); // a phone shows them only now
  try {
    await navigator.clipboard.writeText(handedOn);
    say("Copied. Paste them under the dataset in config.yaml, in place of any of these four, and run again.");
  } catch {
    getSelection().selectAllChildren(byId("settle-settings"));
    say("The settings are selected. This browser leaves the copying to you.");
  }
}

function openSettling() {
  const [explorer, { colouring, level }] = [byId("explorer"), state];
  const [home, option] = [element("div", { style: `height: ${explorer.offsetHeight}px` }), new Option(settled.title, colourings.length)];
  explorer.replaceWith(home);
  byId("settle-map").append(explorer);
  for (const list of [partitions, colourings]) list.push(settled);
  byId("choose-colour").prepend(option);
  state.onClick = tickClusterOf;
  dialog.showModal();
  drawChoice();
  byId("settle-levels").querySelector(":checked").focus();
  dialog.onclose = () => {
    home.replaceWith(explorer);
    for (const list of [partitions, colourings]) list.pop();
    option.remove();
    update({ colouring, level, highlighted: [], onClick: null });
    byId("settle-open").focus({ preventScroll: true });
  };
}

function setUpSettling() {
  const chooseLevel = (level) => () => {
    if (level === choice.level && !choice.edits.count) return;
    change(atLevel(choice, level), `${level.title} has ${counted(level.clusters.length, "cluster")}.${choice.edits.count ? " Undo brings back your edits." : ""}`);
  };
  byId("settle-levels").append(...levels.map((level) => levelRow(level, chooseLevel(level))));
  byId("settle-open").onclick = openSettling;
  byId("settle-merge").onclick = () => edit(merging(), `Merged ${listed(tickedCodes())} into`);
  byId("settle-undo").onclick = undo;
  byId("settle-reset").onclick = () => choice === runsChoice || change(runsChoice, "These are the run's clusters again.");
  byId("settle-download").onclick = downloadLabels;
  byId("settle-copy").onclick = copySettings;
  dialog.addEventListener("keydown", (event) => {
    const isInText = event.target.matches("[type=text], [type=search]");
    if (event.key === "z" && (event.ctrlKey || event.metaKey) && !isInText) undo();
    if (event.key === "Enter" && event.target.matches("[type=checkbox]")) byId("settle-merge").click();
  });
  addEventListener("beforeunload", (event) => {
    const isUnsaved = ![handedOn, settingsOf(runsChoice)].includes(settingsOf(choice));
    if (isUnsaved && (choice.edits.count || namesOf(choice))) event.preventDefault();
  });
}

setUpSettling();
