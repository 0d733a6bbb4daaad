// What is said of the frame on show: its counts, its missing cells and its assets.

const MOST_ROWS = 200;
const inGroup = (entries, group) => entries.filter(({ note }) => note.group === group);

// A row that starts with a cell's name, and tells the rest when it is pointed at.
function appendCellRow(body, entry, texts) {
  const row = append(body, "tr");
  const name = append(row, "td");
  append(name, "i", "", entry.note.group);
  name.append(cellName(entry.cell));
  for (const text of texts) append(row, "td", text);
  row.onpointermove = (event) => showTip([entry], event);
  row.onpointerleave = hideTip;
  return row;
}

function showCounts({ moment, chunks, missing, heat, entries }) {
  for (const group of GROUPS) byId(group).textContent = number(inGroup(chunks, group).length);
  byId("missing").textContent = number(isNarrowed() ? missing.length : moment.missing);
  byId("scale").style.visibility = heat.most > 0 ? "" : "hidden";
  const scaleName = data.hasAllChunks ? "stored size of each chunk" : "size of each chunk that was seen";
  byId("least").textContent = `${scaleName}: ${bytesText(heat.least)}`;
  byId("most").textContent = bytesText(heat.most);
  byId("now").textContent =
    `${clockText(moment.time)}, frame ${number(moment.frame)}\n${moment.cause ? "late: " + moment.cause : "on time"}`;
  byId("partial").hidden = !moment.omitted;
  byId("partial").textContent =
    `The page has ${number(entries.length)} of this frame's ${number(entries.length + moment.omitted)} cells.`;
}

// Assets come first, since chunks wait for them.
function listMissing({ moment, missing, entries }, mark) {
  const order = ({ cell: a }, { cell: b }) =>
    b.isAsset - a.isAsset || a.layer - b.layer || a.level - b.level || b.size - a.size;
  const shown = missing.toSorted(order).slice(0, MOST_ROWS);
  byId("waits").replaceChildren();
  for (const entry of shown) {
    const row = appendCellRow(byId("waits"), entry, [
      entry.note.state,
      listed(entry.note.waiters.map(observerName), 2),
    ]);
    if (entry.cell.isAsset) continue;
    row.className = "link";
    row.onclick = () => mark(entry.cell);
  }
  byId("waits").parentNode.hidden = !shown.length;
  byId("missing-count").textContent =
    (isNarrowed() && moment.missing ? `${number(missing.length)} of ` : "") + number(moment.missing);

  const known = entries.filter(({ note }) => note.waiters.length).length;
  const lateNames = moment.observers.filter(({ late }) => late).map(({ id }) => observerName(id));
  const remarks = [
    !moment.missing && "Nothing is missing.",
    known > 0 && !missing.length && "What is missing is outside your choice of layer, level, observer and height.",
    !known &&
      moment.missing > 0 &&
      `No cell is named. ${listed(lateNames, 4)} may be waiting for the events of entities.`,
    known > 0 &&
      known < moment.missing &&
      `The page has the names of ${number(known)} of the ${number(moment.missing)}.`,
    shown.length < missing.length && `The first ${MOST_ROWS} are listed.`,
  ];
  byId("waits-note").textContent = remarks.filter(Boolean).join(" ");
}

function listAssets({ assets }) {
  const order = (a, b) => pressingFirst(a, b) || b.cell.size - a.cell.size || a.cell.at[0] - b.cell.at[0];
  byId("assets").replaceChildren();
  for (const entry of assets.toSorted(order).slice(0, MOST_ROWS))
    appendCellRow(byId("assets"), entry, [
      entry.note.group === "missing" ? "missing" : entry.note.state,
      entry.cell.size > 0 ? bytesText(entry.cell.size) : "",
    ]);
  const resident = inGroup(assets, "resident");
  byId("assets-count").textContent =
    `${number(resident.length)} resident, ${bytesText(sum(resident, ({ cell }) => cell.size))}`;
  byId("assets-note").textContent = !assets.length
    ? "None is in play."
    : assets.length > MOST_ROWS
      ? `And ${number(assets.length - MOST_ROWS)} more.`
      : "";
}
