// Saves labels as a CSV file that a spreadsheet opens with its accents, and runs none of.

const NEEDS_APOSTROPHE = new RegExp(data.needsApostrophe, "i");
const BYTE_ORDER_MARK = "\ufeff"; // without it, Excel does not read the file as UTF-8

// `codes` are the ids' clusters, from 0, and `names` those clusters' names, if they have any.
// Returns what the reader should know of the file, which is mostly nothing.
function saveLabels(stem, { ids, codes, names, idHeading = "id" }) {
  const quoted = (text) => `"${NEEDS_APOSTROPHE.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
  const named = names?.map((name) => `,${quoted(name)}`);
  const lines = ids.map((id, line) => `${quoted(id)},${codes[line] + 1}${named?.[codes[line]] ?? ""}\r\n`);
  const header = `${idHeading},cluster${names ? ",cluster_name" : ""}\r\n`;
  const href = URL.createObjectURL(new Blob([BYTE_ORDER_MARK, header, lines.join("")], { type: "text/csv" }));
  element("a", { href, download: `${document.body.dataset.folder}_${stem}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);

  const guarded = [...ids, ...(names ?? [])].filter((text) => NEEDS_APOSTROPHE.test(text));
  if (!guarded.length) return "";
  const which = guarded.length === 1 ? guarded[0] : `${guarded[0]} and ${(guarded.length - 1).toLocaleString("en")} more`;
  return ` ${which} got an apostrophe in front, so that a spreadsheet runs no formula.`;
}

function downloadSelection() {
  const [partition, selected] = [shownPartition(), selectedRows()];
  const [ids, codes] = [data.ids, partition.codes].map((values) => selected.map((row) => values[row]));
  const remark = saveLabels(`selected_ids_${partition.name}`, { ids, codes, names: partition.names });
  return `Saved ${counted(ids.length, "id")}, with the clusters of ${partition.title}.${remark}`;
}
