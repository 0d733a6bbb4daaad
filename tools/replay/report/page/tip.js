// The box that tells about the cells under the pointer.

const MOST_IN_TIP = 5;

function describeCell(parent, { cell, note }) {
  const item = append(parent, "div");
  const title = append(item, "p");
  append(title, "i", "", note?.group ?? "idle");
  append(title, "b", cellName(cell));
  const size = cell.size > 0 ? bytesText(cell.size) : "size unknown";
  title.append(
    ` ${size}${cell.stored > 0 ? ` (${bytesText(cell.stored)} stored)` : ""}${note ? ", " + note.state : ""}`,
  );
  if (note?.reason) append(item, "p", note.reason, "dim");
  if (note?.waiters.length) append(item, "p", `Missing for ${listed(note.waiters.map(observerName), 8)}.`);
}

// The chunks on show at a point of the ground: those in play, the most pressing first, and then those of the heat.
function chunksAt(point, { chunks, heat }) {
  const axes = groundAxes();
  const isHere = (cell) => spans(cell, axes[0], point[0]) && spans(cell, axes[1], point[1]);
  const inPlay = chunks
    .filter(({ cell }) => isHere(cell))
    .sort((a, b) => pressingFirst(a, b) || a.cell.level - b.cell.level);
  const idle = heat.shades.flat().filter((cell) => isHere(cell) && !inPlay.some((entry) => entry.cell === cell));
  return [...inPlay, ...idle.map((cell) => ({ cell }))];
}

// Shows these cells beside the pointer, on the side where there is room.
function showTip(entries, { clientX, clientY }) {
  const tip = byId("tip");
  tip.replaceChildren();
  tip.hidden = entries.length === 0;
  for (const entry of entries.slice(0, MOST_IN_TIP)) describeCell(tip, entry);
  if (entries.length > MOST_IN_TIP)
    append(tip, "p", `And ${number(entries.length - MOST_IN_TIP)} more. Choose a layer, a level or a height.`, "dim");
  const beside = (at, size, room) => Math.max(at + 16 + size > room ? at - 16 - size : at + 16, 0) + "px";
  tip.style.left = beside(clientX, tip.offsetWidth, innerWidth);
  tip.style.top = beside(clientY, tip.offsetHeight, innerHeight);
}

function hideTip() {
  byId("tip").hidden = true;
}
