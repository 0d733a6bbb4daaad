// What is said of the whole run: the verdict, the figures, the worst places and the advice.

// Options stand out, and no line breaks inside one.
function appendAdvice(advice) {
  const line = append(byId("advice"), "p");
  advice.split(/(--[a-z-]+)/).forEach((part, i) => (i % 2 ? append(line, "span", part) : line.append(part)));
}

function showVerdict() {
  byId("verdict").textContent = data.headline;
  byId("verdict").className = data.failure || data.lateFrames ? "bad" : data.warnings.length ? "doubt" : "good";
  const notice = (className, title, text) => {
    const line = append(byId("notices"), "p", "", className);
    append(line, "b", title);
    line.append(" " + text);
    byId("notices").hidden = false;
  };
  if (data.failure) notice("failure", "The run failed.", data.failure);
  for (const warning of data.warnings) notice("warning", "Warning.", warning);
  for (const advice of data.advice) appendAdvice(advice);
  if (!data.advice.length) append(byId("advice"), "p", "There is no advice for this run.", "dim");
}

function showFigures() {
  document.title = `${data.world}: owstream report`;
  byId("world").textContent = data.world;
  const settings = [`device: ${data.device.name}`, counted(data.observerCount, "observer"), `${brief(data.fps)} fps`];
  if (data.speed !== 1) settings.push(`speed ${number(data.speed)}`);
  byId("settings").textContent = settings.join(", ");
  const figures = [
    ["first window", waitText(data.firstWindow)],
    ["chunks loaded", number(data.loads)],
    data.assetLoads > 0 && ["assets loaded", number(data.assetLoads)],
    data.failures > 0 && ["failures", number(data.failures)],
    ["read", bytesText(data.readBytes)],
    ["peak memory", bytesText(data.peakBytes)],
  ];
  for (const [name, value] of figures.filter(Boolean)) {
    const pair = append(byId("figures"), "div");
    append(pair, "dt", name);
    append(pair, "dd", value);
  }
}

function listWorstPlaces(open) {
  const slicedAxes = [0, 1, 2].filter((axis) => data.layers.some((layer) => layer.cellSize[axis] > 0));
  const rounded = (at) => (FINEST_SIDE >= 8 ? Math.round(at) : at);
  data.worst.forEach((place, i) => {
    const row = append(byId("worst"), "tr", "", "link");
    append(append(row, "td"), "button", i + 1);
    const space = Object.keys(data.spaces).length > 1 ? ` in ${spaceName(place.space)}` : "";
    const position = slicedAxes.map((axis) => rounded(place.position[axis])).join(", ") + space;
    for (const text of [clockText(place.time), waitText(place.frames / data.fps), position, place.cause])
      append(row, "td", text);
    row.title = `${counted(place.frames, "frame")} from frame ${number(place.frame)}`;
    row.onclick = () => open(place);
  });
  const causes = Object.entries(data.lateByCause)
    .filter(([, frames]) => frames > 0)
    .sort((a, b) => b[1] - a[1]);
  byId("causes").textContent = byId("causes").title = causes
    .map(([cause, frames]) => `${cause} ${number(frames)}`)
    .join(", ");
  byId("worst").parentNode.hidden = !data.worst.length;
  if (!data.worst.length) byId("worst-note").textContent = "No frame was late.";
}

const placeAt = (frame) => data.worst.find((place) => frame >= place.frame && frame < place.frame + place.frames);

function markWorstPlace(frame) {
  data.worst.forEach((place, i) => byId("worst").rows[i].classList.toggle("chosen", place === placeAt(frame)));
}
