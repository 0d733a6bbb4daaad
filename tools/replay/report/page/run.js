// The run, unpacked from the page's data.
//
// Time is cut into steps. Each step, and each worst place, has a moment: one frame with its observers and its cells.
// A cell is a chunk or an asset, and a note says how a cell was in a moment.

const data = JSON.parse(byId("data").textContent);
const ASSET_LAYER = 255;

// The groups in the order of drawing, so the most pressing is last.
const GROUPS = ["cached", "resident", "loading", "blocked", "missing"];

// The name and the group of each OWS_CHUNK_ state.
const STATES = [
  ["unwanted", "loading"],
  ["locating", "loading"],
  ["absent", "loading"],
  ["queued", "loading"],
  ["no room", "blocked"],
  ["loading", "loading"],
  ["undelivered", "loading"],
  ["resident", "resident"],
  ["lingering", "resident"],
  ["evicting", "resident"],
  ["cached", "cached"],
  ["retrying", "blocked"],
  ["corrupt", "blocked"],
  ["needs assets", "loading"],
  ["uploading", "loading"],
];

function inGroupsOf(size, numbers, make) {
  return Array.from({ length: numbers.length / size }, (_, i) => make(numbers.slice(i * size, (i + 1) * size)));
}

const cells = inGroupsOf(8, data.cells, ([space, layer, level, x, y, z, size, stored]) => ({
  space,
  layer,
  level,
  at: [x, y, z],
  size,
  stored,
  isAsset: layer === ASSET_LAYER,
}));

const notes = data.notes.map(([state, reason, waiters]) => {
  const [name, group] = STATES[state] ?? [`state ${state}`, "loading"];
  return { state: name, group: waiters.length ? "missing" : group, ownGroup: group, reason, waiters };
});

// Each observer's path. A point that is a jump is not joined to the one before it.
const trails = data.trails.map((numbers) =>
  inGroupsOf(5, numbers, ([x, y, z, space, flags]) => ({
    position: [x, y, z],
    space,
    late: flags & 1,
    jump: flags & 2,
  })),
);

for (const { moment } of [...data.steps, ...data.worst])
  moment.observers = moment.observers.map(([id, x, y, z, space, late, radius, required, box]) => ({
    id,
    position: [x, y, z],
    space,
    late,
    radius,
    required,
    box,
  }));

// A game may update twice at one time on its clock. Such a step has no rate, so its reads count in the next.
data.steps.slice(1).forEach((step, i) => {
  const before = data.steps[i];
  if (before.seconds === 0) Object.assign(step, { bytes: step.bytes + before.bytes, reads: step.reads + before.reads });
});

const spaceName = (space) => data.spaces[space]?.name ?? `space ${space}`;
const observerName = (id) => data.observers[id];
const stepAt = (frame) =>
  Math.max(
    data.steps.findLastIndex((step) => step.first <= frame),
    0,
  );
const pressingFirst = (a, b) => GROUPS.indexOf(b.note.group) - GROUPS.indexOf(a.note.group);

// A chunk's length along an axis, which is 0 where its layer is not sliced.
const sideOf = (cell, axis) => data.layers[cell.layer].cellSize[axis] * 2 ** cell.level;

function spans(cell, axis, coordinate) {
  const side = sideOf(cell, axis);
  return side === 0 || Math.floor(coordinate / side) === cell.at[axis];
}

function cellName(cell) {
  if (cell.isAsset) return data.assets[cell.at[0]];
  const level = cell.level > 0 ? ` level ${cell.level}` : "";
  const space = Object.keys(data.spaces).length > 1 ? ` in ${spaceName(cell.space)}` : "";
  return `${data.layers[cell.layer].name} ${cell.at.join(",")}${level}${space}`;
}

// `pairs` holds each cell's distance in the table from the cell before it, and then its note, or -1 if it has gone.
function applyPairs(pairs, notesByCell) {
  for (let i = 0, cell = 0; i < pairs.length; i += 2) {
    cell += pairs[i];
    if (pairs[i + 1] < 0) notesByCell.delete(cell);
    else notesByCell.set(cell, notes[pairs[i + 1]]);
  }
  return notesByCell;
}

// The steps' changes, applied as far as the step that was last asked for.
const played = { next: 0, notesByCell: new Map() };

function playUntil(step) {
  if (step + 1 < played.next) Object.assign(played, { next: 0, notesByCell: new Map() });
  for (; played.next <= step; played.next++)
    applyPairs(data.steps[played.next].moment.changes ?? [], played.notesByCell);
  return played.notesByCell;
}

// Each cell of a moment, with its note. A moment lists either its cells, or what has changed since the last one that
// listed changes.
function entriesOf(moment) {
  const notesByCell = moment.cells ? applyPairs(moment.cells, new Map()) : playUntil(stepAt(moment.frame));
  return Array.from(notesByCell, ([cell, note]) => ({ cell: cells[cell], note }));
}
