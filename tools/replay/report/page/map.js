// Draws the chosen space. From above, its first row is at the top.

const OPACITY = { cached: 0.26, resident: 0.55, loading: 0.85, blocked: 0.85, missing: 1 };
const FEW_OBSERVERS = 8; // More than these are a crowd, which has no names and faint paths.

class MapPainter {
  constructor(camera) {
    this.camera = camera;
    this.heatCopy = { key: "", canvas: document.createElement("canvas") };
  }

  // `chunks` are those to show, with their notes, and `marked` is one to outline.
  paint({ moment, chunks, heat, marked }) {
    [this.pen] = penFor(this.camera.canvas);
    this.camera.measure();
    this.axes = groundAxes();
    if (!this.camera.canvas.width || !this.camera.canvas.height) return;
    this.paintHeat(heat);
    this.paintBounds();
    this.paintChunks(chunks, GROUPS.slice(0, -1));
    this.paintTrails();
    this.paintChunks(chunks, ["missing"]);
    if (marked?.space === choice.space) this.outline(this.boxOf(marked), "path", 2);
    this.paintObservers(moment.observers.filter(({ space }) => space === choice.space));
    this.paintPlaces();
    this.paintRuler();
  }

  place(position) {
    return this.camera.toPixels(onGround(position));
  }

  // The left, top, width and height of a chunk in whole pixels, or null if it is out of sight.
  boxOf(cell) {
    const box = [0, 0, 0, 0];
    for (let i = 0; i < 2; i++) {
      const [side, at, size] = [sideOf(cell, this.axes[i]), cell.at[this.axes[i]], this.camera.size[i]];
      const first = side ? Math.round(this.camera.toPixel(at * side, i)) : -4;
      const second = side ? Math.round(this.camera.toPixel((at + 1) * side, i)) : size + 4;
      const [from, to] = first < second ? [first, second] : [second, first];
      if (to < 0 || from > size) return null;
      box[i] = Math.max(from, -4);
      box[i + 2] = Math.max(Math.min(to, size + 4) - box[i], 1);
    }
    return box;
  }

  // Cells that are large enough keep a gap between them. What several cover is painted once.
  fill(chunks, style, gap) {
    const seen = new Set();
    this.pen.fillStyle = style;
    for (const cell of chunks) {
      const box = this.boxOf(cell);
      if (!box) continue;
      const [x, y, width, height] = box;
      const key = ((x * 8192 + y) * 8192 + width) * 8192 + height;
      if (seen.has(key)) continue;
      seen.add(key);
      const inset = width >= 6 && height >= 6 ? gap : 0;
      this.pen.fillRect(x, y, width - inset, height - inset);
    }
  }

  outline(box, name, width, inset = 0) {
    if (!box) return;
    this.pen.strokeStyle = colour(name);
    this.pen.lineWidth = width;
    this.pen.strokeRect(box[0] + inset, box[1] + inset, box[2] - 2 * inset, box[3] - 2 * inset);
  }

  // The heat may have a great many chunks, so a copy of it serves while the camera and the choices stay.
  paintHeat(heat) {
    const { canvas, centre, scale, size } = this.camera;
    const key = JSON.stringify([heat.key, centre, scale, canvas.width, canvas.height]);
    if (key === this.heatCopy.key) return this.pen.drawImage(this.heatCopy.canvas, 0, 0, ...size);
    heat.shades.forEach((chunks, shade) => this.fill(chunks, heatPalette[shade], 0));
    Object.assign(this.heatCopy.canvas, { width: canvas.width, height: canvas.height })
      .getContext("2d")
      .drawImage(canvas, 0, 0);
    this.heatCopy.key = key;
  }

  paintBounds() {
    const bounds = data.spaces[choice.space]?.bounds;
    if (!bounds) return;
    const [from, to] = bounds.map((corner) => this.place(corner).map((pixel) => clamp(pixel, -4, 8000)));
    this.outline([...from, to[0] - from[0], to[1] - from[1]], "rule", 1);
  }

  // Levels coarser than the finest on show would hide the ground, so they are outlines.
  paintChunks(chunks, groups) {
    const finest = chunks.reduce((level, { cell }) => Math.min(level, cell.level), Infinity);
    for (const isCoarse of [true, false])
      for (const group of groups) {
        const alike = chunks
          .filter(({ cell, note }) => note.group === group && cell.level > finest === isCoarse)
          .map(({ cell }) => cell);
        this.pen.globalAlpha = OPACITY[group] * (isCoarse && group !== "missing" ? 0.4 : 1);
        if (!isCoarse) this.fill(alike, colour(group), 1);
        else for (const cell of alike) this.outline(this.boxOf(cell), group, 1, 1.5);
      }
    this.pen.globalAlpha = 1;
  }

  paintTrails() {
    const [others, chosen, late] = [new Path2D(), new Path2D(), new Path2D()];
    trails.forEach((trail, id) => {
      const path = isChosenObserver(id) ? chosen : others;
      let before = null;
      for (const point of trail) {
        const here = point.space === choice.space ? this.place(point.position) : null;
        if (here && (point.jump || !before)) path.moveTo(...(before = here));
        if (here) path.lineTo(...here);
        if (here && point.late && path === chosen) {
          late.moveTo(...before);
          late.lineTo(here[0] + 0.01, here[1]);
        }
        before = here;
      }
    });
    this.pen.lineCap = this.pen.lineJoin = "round";
    const isCrowd = trails.length > FEW_OBSERVERS && choice.observer === null;
    const styles = [
      [others, "path", 0.15, 1],
      [chosen, "path", isCrowd ? 0.15 : 0.7, 1],
      [late, "missing", isCrowd ? 0.3 : 1, isCrowd ? 1 : 3],
    ];
    for (const [path, name, globalAlpha, lineWidth] of styles) {
      Object.assign(this.pen, { strokeStyle: colour(name), globalAlpha, lineWidth });
      this.pen.stroke(path);
    }
    this.pen.globalAlpha = 1;
  }

  paintObservers(observers) {
    const chosen = observers.filter(({ id }) => isChosenObserver(id));
    for (const observer of chosen) this.paintWindow(observer);
    for (const { id, position, late } of observers)
      this.dot(this.place(position), 4, late ? "missing" : isChosenObserver(id) ? "path" : "dim");
    if (Object.keys(data.observers).length < 2 || chosen.length > FEW_OBSERVERS) return;
    for (const { id, position } of chosen) {
      const [x, y] = this.place(position);
      this.label(observerName(id), x + 8, y + 14);
    }
  }

  paintWindow({ position, radius, required, box }) {
    const [x, y] = this.place(position);
    this.pen.strokeStyle = colour("path");
    this.pen.lineWidth = 1;
    for (const [units, dashes] of [
      [required, []],
      [radius, [3, 4]],
    ]) {
      const pixels = units * this.camera.scale * 2 ** (choice.level ?? 0);
      if (pixels > 20000) continue; // Its dashes would take seconds to draw.
      this.pen.setLineDash(dashes);
      this.pen.beginPath();
      if (box) this.pen.rect(x - pixels, y - pixels, 2 * pixels, 2 * pixels);
      else this.pen.arc(x, y, pixels, 0, 2 * Math.PI);
      this.pen.stroke();
    }
    this.pen.setLineDash([]);
  }

  paintPlaces() {
    for (const [i, { position, space }] of [...data.worst.entries()].reverse()) {
      if (space !== choice.space) continue;
      const [x, y] = this.place(position);
      this.dot([x, y - 14], 8, "missing");
      this.pen.fillStyle = colour("back");
      this.pen.textAlign = "center";
      this.pen.fillText(i + 1, x, y - 10);
    }
  }

  paintRuler() {
    const { scale, size } = this.camera;
    const units = Number((100 / scale).toPrecision(1));
    const [right, down] = this.axes.map((axis) => "xyz"[axis]);
    this.label(`${number(units)} units; ${right} right, ${down} ${isSideView() ? "up" : "down"}`, 10, size[1] - 16);
    this.pen.fillRect(10, size[1] - 10, units * scale, 2);
  }

  dot([x, y], radius, name) {
    Object.assign(this.pen, { fillStyle: colour(name), strokeStyle: colour("back"), lineWidth: 1.5 });
    this.pen.beginPath();
    this.pen.arc(x, y, radius, 0, 2 * Math.PI);
    this.pen.fill();
    this.pen.stroke();
  }

  label(text, x, y) {
    Object.assign(this.pen, {
      fillStyle: colour("text"),
      strokeStyle: colour("back"),
      lineWidth: 3,
      textAlign: "left",
    });
    this.pen.strokeText(text, x, y);
    this.pen.fillText(text, x, y);
  }
}
