// Ties the controls to what is shown.

const camera = new Camera(byId("map"));
const painter = new MapPainter(camera);
const slider = byId("time");
let moment = data.steps[0].moment;
let shown; // The moment's cells, as the choices leave them.
let marked = null;
let following = false;
let playing = 0;

function drawMap() {
  const lead = leadOf(moment);
  if (following && lead?.space === choice.space) camera.centre = onGround(lead.position);
  painter.paint({ ...shown, marked });
}

function draw() {
  const entries = entriesOf(moment);
  const height = chosenHeight(moment);
  const chosen = entries.filter(({ cell }) => cell.isAsset || isChosen(cell, height)).map(asChosenObserverSees);
  const chunks = chosen.filter(({ cell }) => !cell.isAsset && cell.space === choice.space);
  const assets = chosen.filter(({ cell }) => cell.isAsset);
  shown = { moment, entries, chunks, assets, missing: inGroup(chosen, "missing"), heat: heatAt(height) };
  hideTip();
  showCounts(shown);
  listMissing(shown, mark);
  listAssets(shown);
  markWorstPlace(moment.frame);
  drawMap();
  drawMemory(slider.valueAsNumber);
  drawDevice(slider.valueAsNumber);
  drawLateFrames();
}

function setFollowing(wanted) {
  following = wanted;
  byId("follow").setAttribute("aria-pressed", wanted);
  if (wanted) camera.closeIn(leadOf(moment));
}

function enterSpace(space) {
  if (space === undefined || space === choice.space) return;
  choice.space = space;
  fillMenus();
  if (!following) camera.showWhole();
}

function goTo(next) {
  moment = next;
  marked = null;
  slider.value = stepAt(moment.frame);
  enterSpace(leadOf(moment)?.space);
  draw();
}

function goToStep(step) {
  goTo(data.steps[clamp(step, 0, data.steps.length - 1)].moment);
}

function follow(next) {
  moment = next;
  setFollowing(true);
  goTo(next);
}

function openPlace(place) {
  if (!place.moment.observers.some(({ id, late }) => late && isChosenObserver(id))) choice.observer = null;
  fillMenus();
  follow(place.moment);
}

// Puts a chunk in the middle of the map, with an outline.
function mark(cell) {
  setFollowing(false);
  enterSpace(cell.space);
  camera.closeIn(leadOf(moment));
  camera.centre = groundAxes().map((axis, i) =>
    sideOf(cell, axis) ? (cell.at[axis] + 0.5) * sideOf(cell, axis) : camera.centre[i],
  );
  marked = cell;
  draw();
}

function choose(name, value) {
  choice[name] = value;
  if (name === "up") choice.height = null;
  fillMenus();
  if (name === "observer" && value !== null) return follow(moment);
  setFollowing(following && name !== "space");
  if (!following && (name === "space" || name === "up")) camera.showWhole();
  draw();
}

function togglePlay() {
  const advance = () => {
    goToStep(slider.valueAsNumber + 1);
    if (slider.value === slider.max) togglePlay();
  };
  if (!playing && slider.value === slider.max) goToStep(0);
  playing = playing ? clearInterval(playing) : setInterval(advance, 50);
  byId("play").textContent = playing ? "Pause" : "Play";
}

// "#frame=1200" opens the page at that frame's step. Otherwise it opens at the worst place.
function goToStart() {
  const asked = /^#frame=(\d+)$/.exec(location.hash);
  if (!asked) return goTo((data.worst[0] ?? data.steps[0]).moment);
  const frame = Number(asked[1]);
  const [place, step] = [placeAt(frame), data.steps[stepAt(frame)]];
  goTo((place && placeAt(step.moment.frame) !== place ? place : step).moment);
}

// A wheel sends a few large turns and a trackpad many small ones, so the zoom follows the distance.
// A pinch has ctrlKey.
function zoomFactor({ deltaY, deltaMode, ctrlKey }) {
  const pixels = deltaY * [1, 32, 400][deltaMode] * (ctrlKey ? 5 : 1);
  return Math.exp(clamp(pixels, -200, 200) * 0.002);
}

function listenToMap() {
  const map = byId("map");
  map.onwheel = (event) => {
    event.preventDefault();
    camera.zoom(zoomFactor(event), [event.offsetX, event.offsetY]);
    hideTip();
    drawMap();
  };
  map.onpointerleave = hideTip;
  map.onpointerdown = map.onpointermove = (event) => {
    const isDrag = event.buttons && event.type === "pointermove";
    if (!isDrag) return showTip(chunksAt(camera.toGround([event.offsetX, event.offsetY]), shown), event);
    setFollowing(false);
    camera.pan([event.movementX, event.movementY]);
    hideTip();
    drawMap();
  };
  byId("follow").onclick = () => (following ? setFollowing(false) : follow(moment));
  byId("whole").onclick = () => {
    setFollowing(false);
    camera.showWhole();
    drawMap();
  };
}

function listenToTime() {
  slider.max = data.steps.length - 1;
  slider.oninput = () => goToStep(slider.valueAsNumber);
  onhashchange = goToStart;
  byId("play").onclick = togglePlay;
  for (const plot of ["memory", "device", "late"].map(byId))
    plot.onpointerdown = plot.onpointermove = (event) => {
      if (event.buttons) goToStep(Math.floor((event.offsetX / plot.clientWidth) * data.steps.length));
    };
}

byId("assets-panel").hidden = Object.keys(data.assets).length === 0;
showVerdict();
showFigures();
listWorstPlaces(openPlace);
fillMenus();
listenToMap();
listenToTime();
camera.showWhole();
goToStart();
onresize = draw;
