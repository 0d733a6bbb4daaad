// What the reader has chosen to see. Null stands for all layers, levels, observers or heights.

const OBSERVERS_HEIGHT = "observer";
const isSolid = (layer) => layer.cellSize.every(Boolean);

// A flat layer tells which axis is up. Otherwise it is the one along which the paths move least.
function guessUp() {
  const slicedAlong = (axis) => data.layers.some((layer) => layer.cellSize[axis] > 0);
  const flat = data.layers.find((layer) => layer.cellSize.filter(Boolean).length === 2);
  const unsliced = [2, 1, 0].find((axis) => !slicedAlong(axis)) ?? flat?.cellSize.indexOf(0);
  if (unsliced !== undefined) return unsliced;
  const moved = (axis) => sum(Object.values(data.spaces), ({ visited: [least, most] }) => most[axis] - least[axis]);
  return moved(1) < moved(2) ? 1 : 2;
}

const SKY_AXIS = guessUp();

const choice = {
  space: Number(Object.keys(data.spaces)[0] ?? 0),
  layer: null,
  level: null,
  observer: null,
  up: SKY_AXIS, // The axis that the map looks along.
  height: null, // A coordinate along `up`, or OBSERVERS_HEIGHT.
};

// The world's axes that run across the map and down it. Seen from the side, the second runs up, to the sky.
const isSideView = () => choice.up !== SKY_AXIS;
const groundAxes = () =>
  isSideView() ? [3 - choice.up - SKY_AXIS, SKY_AXIS] : [0, 1, 2].filter((axis) => axis !== choice.up);
const onGround = (position) => groundAxes().map((axis) => position[axis]);
const isNarrowed = () => [choice.layer, choice.level, choice.observer, choice.height].some((one) => one !== null);
const isChosenObserver = (id) => choice.observer === null || choice.observer === id;

// The observer that the map keeps to: the chosen one, or else a late one, from the space on show if it can be.
function leadOf(moment) {
  const merit = (one) => 2 * one.late + (one.space === choice.space);
  return moment.observers.filter(({ id }) => isChosenObserver(id)).sort((a, b) => merit(b) - merit(a))[0];
}

function chosenHeight(moment) {
  return choice.height === OBSERVERS_HEIGHT ? (leadOf(moment)?.position[choice.up] ?? null) : choice.height;
}

// Whether a chunk is of the chosen layer and level, and at this height.
function isChosen(cell, height) {
  return (
    (choice.layer ?? cell.layer) === cell.layer &&
    (choice.level ?? cell.level) === cell.level &&
    (height === null || spans(cell, choice.up, height))
  );
}

// With an observer chosen, a cell that only others wait for is not missing.
function asChosenObserverSees(entry) {
  const { cell, note } = entry;
  if (note.group !== "missing" || note.waiters.some(isChosenObserver)) return entry;
  return { cell, note: { ...note, group: note.ownGroup } };
}

// The middle and the name of each slab of the thinnest cells that has a chunk, from the top down.
function heightOptions() {
  const solid = data.layers.filter(isSolid);
  if (!solid.length) return [];
  const side = Math.min(...solid.map((layer) => layer.cellSize[choice.up]));
  const slabs = new Set();
  for (const cell of cells) {
    if (cell.isAsset || cell.space !== choice.space || !isSolid(data.layers[cell.layer])) continue;
    const scale = sideOf(cell, choice.up) / side;
    for (let i = 0; i < Math.min(scale, 16); i++) slabs.add(Math.floor(cell.at[choice.up] * scale) + i);
  }
  const name = (slab) => `${"xyz"[choice.up]} ${number(slab * side)} to ${number((slab + 1) * side)}`;
  const heights = [...slabs].sort((a, b) => b - a).map((slab) => [(slab + 0.5) * side, name(slab)]);
  return [[OBSERVERS_HEIGHT, "At the observer"], ...heights];
}

function levelOptions() {
  const inLayer = cells.filter((cell) => !cell.isAsset && (choice.layer ?? cell.layer) === cell.layer);
  return [...new Set(inLayer.map((cell) => cell.level))]
    .sort((a, b) => a - b)
    .map((level) => [level, `Level ${level}`]);
}

// Fills the menu of one choice from pairs of a value and a name. A menu with nothing to choose between is hidden.
function fillMenu(name, options, nameOfAll) {
  const menu = byId(name);
  menu.hidden = options.length < 2;
  if (nameOfAll) options = [[null, nameOfAll], ...options];
  if (nameOfAll && !options.some(([value]) => value === choice[name])) choice[name] = null;
  menu.replaceChildren();
  for (const [, text] of options) append(menu, "option", text);
  menu.selectedIndex = options.findIndex(([value]) => value === choice[name]);
  menu.classList.toggle("narrowed", Boolean(nameOfAll) && choice[name] !== null);
  menu.onchange = () => choose(name, options[menu.selectedIndex][0]);
}

function fillMenus() {
  const numbered = (object, nameOf) => Object.keys(object).map((key) => [Number(key), nameOf(key)]);
  fillMenu("space", numbered(data.spaces, spaceName));
  fillMenu(
    "layer",
    numbered(data.layers, (layer) => data.layers[layer].name),
    "All layers",
  );
  fillMenu("level", levelOptions(), "All levels");
  fillMenu("observer", numbered(data.observers, observerName), "All observers");
  fillMenu("up", data.layers.some(isSolid) ? [0, 1, 2].map((axis) => [axis, `Along ${"xyz"[axis]}`]) : []);
  fillMenu("height", heightOptions(), "All heights");
}
