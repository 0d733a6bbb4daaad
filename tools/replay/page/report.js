
const ADVICE = {
  latency: "The reads began too late for the device's delay. Widen the radius beyond the required part, give the route, or put a portal where the player teleports.",
  bandwidth: "The device could not carry the bytes in time. Make the chunks here smaller, narrow the radius, or slow the player.",
  budget: "There was no room for the chunks. Raise the budget; \"owstream tune\" finds the least that serves.",
  callbacks: "The chunks were in memory, but their callbacks did not fit in the frame. Move that work to the prepare hook, or raise the frame budget.",
  damage: "Chunks could not be read. \"owstream verify\" names them.",
};

const view = new MapView(byId("map"));
const slider = byId("time");
let following = false;
let playing = 0;

const number = (value) => value.toLocaleString("en", { maximumSignificantDigits: 10 });
const brief = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });
const waitText = (seconds) => (seconds < 1 ? `${brief(seconds * 1000)} ms` : `${brief(seconds)} s`);
const stepAt = (frame) => Math.min(Math.floor(frame / data.stepFrames), data.steps.length - 1);
const stepSeconds = (i) => Math.min(data.stepFrames, data.frames - i * data.stepFrames) / data.fps;

// From 1,000 of a unit on, it takes the next.
function bytesText(bytes) {
  const unit = Math.min(Math.floor(Math.log2(Math.max(bytes, 1) * 1.0246) / 10), 4);
  return `${brief(bytes / 1024 ** unit)} ${["B", "KiB", "MiB", "GiB", "TiB"][unit]}`;
}

// A frame's time in the path.
function clockText(frame) {
  const tenths = Math.round((frame / data.fps) * data.speed * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

function append(parent, tag, text = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  return element;
}

function describeReplay() {
  const unfair = data.loads === 0 || data.outsideFrames * 2 > data.frames;
  const verdict = byId("verdict");
  verdict.className = data.lateFrames ? "late" : unfair ? "doubt" : "";
  if (data.lateFrames) verdict.textContent = `Late in ${number(data.lateFrames)} of ${number(data.frames)} frames`;
  else if (unfair) verdict.textContent = "Not a fair test: the path mostly misses the world";
  else verdict.textContent = `On time in all ${number(data.frames)} frames`;
  document.title = `${data.world}: owstream replay`;
  byId("world").textContent = data.world;
  const settings = [`on ${data.device}`, `radius ${number(data.radius)}`, `required ${number(data.required)}`];
  if (data.speed !== 1) settings.push(`speed ${number(data.speed)}`);
  settings.push(data.prefetch ? (data.route ? "route given" : "prediction on") : "prediction off");
  byId("settings").textContent = settings.join(", ");
  const figures = { "first window": waitText(data.firstWindow), "chunks loaded": number(data.loads), read: bytesText(data.readBytes), "peak memory": bytesText(data.peakBytes) };
  for (const [name, value] of Object.entries(figures)) {
    const pair = append(byId("figures"), "div");
    append(pair, "dt", name);
    append(pair, "dd", value);
  }
  for (const map of data.maps) append(byId("space"), "option", data.spaces[map.space]).value = map.space;
  byId("space").hidden = data.maps.length < 2;
}

function listWorstPlaces() {
  data.worst.forEach(({ frame, frames, place: [x, y, space], cause }, i) => {
    const row = append(byId("worst"), "tr");
    append(append(row, "td"), "button", i + 1);
    const position = `${x}, ${y}${data.maps.length > 1 ? " in " + data.spaces[space] : ""}`;
    for (const text of [clockText(frame), waitText(frames / data.fps), position, cause]) append(row, "td", text);
    row.onclick = () => {
      slider.value = stepAt(frame);
      follow(true);
    };
  });
  for (const cause of new Set(data.worst.map((place) => place.cause))) {
    const line = append(byId("advice"), "p");
    append(line, "b", cause + ". ");
    line.append(ADVICE[cause]);
  }
  if (data.worst.length) return;
  byId("worst").parentNode.hidden = true;
  append(byId("advice"), "p", "None: no frame was late.");
}

// `series` holds a colour's name and a value for each step.
function drawPlot(canvas, series, top, label) {
  const [pen, width, height] = penFor(canvas);
  const [ceiling, floor] = [16, height - 15];
  const edge = (i) => (i * width) / data.steps.length;
  pen.fillStyle = colour("missing") + "30";
  data.steps.forEach((step, i) => step.late && pen.fillRect(edge(i), ceiling, Math.max(edge(1), 1), floor - ceiling));
  for (const [name, values] of series) {
    pen.fillStyle = colour(name) + "c0";
    pen.beginPath();
    pen.moveTo(0, floor);
    values.forEach((value, i) => [i, i + 1].forEach((at) => pen.lineTo(edge(at), floor - ((floor - ceiling) * value) / (top || 1))));
    pen.lineTo(width, floor);
    pen.fill();
  }
  pen.fillStyle = colour("dim");
  for (let x = 0; x < width; x += 7) pen.fillRect(x, ceiling, 3, 1);
  pen.fillText(label, 0, ceiling - 5);
  pen.fillText(clockText(0), 0, height - 2);
  pen.textAlign = "right";
  pen.fillText(clockText(data.frames - 1), width, height - 2);
  pen.fillStyle = colour("path");
  pen.fillRect(edge(slider.valueAsNumber + 0.5), ceiling, 1, floor - ceiling);
}

function drawPlots() {
  const all = (name) => data.steps.map((step) => step[name]);
  // Against a budget that is far away, the memory would be a flat line.
  const roomy = data.peakBytes * 8 < data.budgetBytes;
  const budget = `budget ${bytesText(data.budgetBytes)}`;
  const peak = `peak ${bytesText(data.peakBytes)}, which is ${brief((100 * data.peakBytes) / data.budgetBytes)}% of the ${budget}`;
  drawPlot(byId("memory"), [["cached", all("used")], ["resident", all("held")]], roomy ? data.peakBytes : data.budgetBytes, roomy ? peak : budget);
  const rates = all("bytes").map((bytes, i) => bytes / stepSeconds(i));
  drawPlot(byId("reads"), [["loading", rates]], Math.max(...rates), `${bytesText(Math.max(...rates))}/s`);

  const [pen, width, height] = penFor(byId("late"));
  pen.fillStyle = colour("missing");
  const each = width / Math.max(data.steps.length - 1, 1);
  data.steps.forEach((step, i) => step.late && pen.fillRect((i - 0.5) * each, height, Math.max(each, 2), -4 - ((height - 4) * step.late) / data.stepFrames));
}

function draw() {
  const index = slider.valueAsNumber;
  const step = data.steps[index];
  const observer = step.observers.find((one) => one[3]) ?? step.observers[0];
  if (following && observer) {
    if (observer[2] !== view.map.space) {
      view.showSpace(observer[2]);
      view.closeIn();
    }
    view.centre = observer.slice(0, 2);
  }
  view.draw(step);
  drawPlots();
  for (const state of STATES) byId(state).textContent = number(step.counts[state]) + (step[state] ? "" : " (too scattered to draw)");
  byId("space").value = view.map.space;
  byId("least").textContent = bytesText(view.map.least);
  byId("most").textContent = bytesText(view.map.most);
  byId("now").textContent = `${clockText(step.frame)}, frame ${number(step.frame)}\n${step.cause ? "late: " + step.cause : "on time"}`;
  byId("memory-now").textContent = `${bytesText(step.used)} used, ${bytesText(step.held)} resident`;
  byId("reads-now").textContent = `${bytesText(step.bytes / stepSeconds(index))}/s, ${brief(step.reads / stepSeconds(index))} reads/s`;
  data.worst.forEach(({ frame, frames }, i) => byId("worst").rows[i].classList.toggle("chosen", index >= stepAt(frame) && index <= stepAt(frame + frames - 1)));
}

function follow(wanted) {
  following = wanted;
  byId("follow").setAttribute("aria-pressed", wanted);
  if (wanted) view.closeIn();
  draw();
}

function togglePlay() {
  const advance = () => {
    slider.stepUp();
    draw();
    if (slider.value === slider.max) togglePlay();
  };
  if (!playing && slider.value === slider.max) slider.value = 0;
  playing = playing ? clearInterval(playing) : setInterval(advance, 50);
  byId("play").textContent = playing ? "Pause" : "Play";
}

// "#frame=1200" opens the page at that frame. Otherwise it opens at the worst place.
function goToStart() {
  const asked = /^#frame=(\d+)$/.exec(location.hash);
  slider.value = stepAt(asked ? Number(asked[1]) : (data.worst[0]?.frame ?? 0));
  const { observers } = data.steps[slider.valueAsNumber];
  if (observers.length) view.showSpace((observers.find((one) => one[3]) ?? observers[0])[2]);
  draw();
}

function listen() {
  const map = byId("map");
  slider.oninput = onresize = draw;
  onhashchange = goToStart;
  byId("play").onclick = togglePlay;
  byId("follow").onclick = () => follow(!following);
  byId("whole").onclick = byId("space").onchange = () => {
    view.showSpace(Number(byId("space").value));
    follow(false);
  };
  map.onwheel = (event) => {
    event.preventDefault();
    view.zoom(event.deltaY > 0 ? 1.25 : 0.8, [event.offsetX - map.clientWidth / 2, event.offsetY - map.clientHeight / 2]);
    draw();
  };
  map.onpointermove = (event) => {
    if (!event.buttons) return;
    view.pan([event.movementX, event.movementY]);
    follow(false);
  };
  for (const plot of ["memory", "reads", "late"].map(byId))
    plot.onpointerdown = plot.onpointermove = (event) => {
      if (!event.buttons) return;
      slider.value = Math.floor((event.offsetX / plot.clientWidth) * data.steps.length);
      draw();
    };
}

slider.max = data.steps.length - 1;
describeReplay();
listWorstPlaces();
listen();
goToStart();
