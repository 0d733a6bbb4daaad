"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue("--" + name).trim();
const STATES = ["resident", "cached", "loading", "missing"];

// Clears a canvas, and returns a pen that measures in CSS pixels, with the width and the height.
function penFor(canvas) {
  const { width, height } = canvas.getBoundingClientRect();
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  return [pen, width, height];
}

// A picture with one pixel for each bin of a map.
function heatPicture(map) {
  const shades = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  const stops = ["cold", "warm", "hot"].map((name) => colour(name).match(/\w\w/g).map((hex) => parseInt(hex, 16)));
  const palette = {};
  [...shades].forEach((shade, i) => {
    const at = (2 * i) / shades.length;
    const [from, to] = stops.slice(Math.floor(at));
    palette[shade] = [...from.map((part, k) => part + (to[k] - part) * (at % 1)), 255];
  });
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = map.counts;
  const pixels = new ImageData(...map.counts);
  for (let i = 0; i < map.heat.length; i++) if (map.heat[i] !== " ") pixels.data.set(palette[map.heat[i]], 4 * i);
  canvas.getContext("2d").putImageData(pixels, 0, 0);
  return canvas;
}

// Calls back with the x, y, space, lateness and jump of each point of each observer's path.
function eachTrailPoint(visit) {
  for (const trail of data.trails)
    for (let i = 0; i < trail.length; i += 4)
      visit(trail[i], trail[i + 1], trail[i + 2], trail[i + 3] & 1, i === 0 || trail[i + 3] & 2);
}

// One space from above, with its first row at the top.
class MapView {
  constructor(canvas) {
    this.canvas = canvas;
    this.showSpace(data.maps[0].space);
  }

  showSpace(space) {
    this.map = data.maps.find((map) => map.space === space);
    this.map.picture ??= heatPicture(this.map);
    this.extent = this.map.counts.map((count, i) => count * this.map.bin[i]);
    const least = [...this.map.origin];
    const most = least.map((at, i) => at + this.extent[i]);
    eachTrailPoint((x, y, itsSpace) => {
      if (itsSpace !== space) return;
      [x, y].forEach((at, i) => ([least[i], most[i]] = [Math.min(least[i], at), Math.max(most[i], at)]));
    });
    this.centre = least.map((at, i) => (at + most[i]) / 2);
    this.span = least.map((at, i) => (most[i] - at) * 1.03);
  }

  closeIn() {
    const span = 6 * data.radius + 4 * Math.min(...data.cellSizes.flat().filter(Boolean), this.map.bin[0]);
    this.span = [span, span];
  }

  // Keeps the point that is `offset` pixels from the middle where it is.
  zoom(factor, offset) {
    this.centre = this.centre.map((at, i) => at + (offset[i] / this.scale) * (1 - factor));
    this.span = this.span.map((span) => span * factor);
  }

  pan(pixels) {
    this.centre = this.centre.map((at, i) => at - pixels[i] / this.scale);
  }

  draw(step) {
    const [pen, width, height] = penFor(this.canvas);
    this.scale = Math.min(width / this.span[0], height / this.span[1]);
    this.place = (x, y) => [width / 2 + (x - this.centre[0]) * this.scale, height / 2 + (y - this.centre[1]) * this.scale];
    pen.imageSmoothingEnabled = false;
    pen.drawImage(this.map.picture, ...this.place(...this.map.origin), ...this.extent.map((size) => size * this.scale));
    this.drawTrails(pen);
    for (const state of STATES) this.drawCells(pen, step[state] ?? [], state);
    for (const [x, y, space, late] of step.observers) if (space === this.map.space) this.drawObserver(pen, x, y, late);
    this.drawPlaces(pen);
    this.drawRuler(pen, height);
  }

  drawCells(pen, runs, state) {
    pen.fillStyle = colour(state);
    for (const [space, layer, lod, row, column, count] of runs) {
      if (space !== this.map.space) continue;
      const sizes = data.cellSizes[layer].map((size) => size * 2 ** lod);
      const [x, y] = this.place(...[column, row].map((cell, i) => (sizes[i] ? cell * sizes[i] : this.map.origin[i])));
      const [width, height] = sizes.map((size, i) => (size || this.extent[i]) * this.scale);
      pen.globalAlpha = lod > 0 ? 0.12 : { resident: 0.65, cached: 0.45 }[state] ?? 1;
      if (width < 5) pen.fillRect(x, y, Math.max(width * count, 1), Math.max(height, 1));
      else for (let i = 0; i < count; i++) pen.fillRect(x + i * width + 0.5, y + 0.5, width - 1, height - 1);
    }
    pen.globalAlpha = 1;
  }

  drawTrails(pen) {
    const [whole, lateParts] = [new Path2D(), new Path2D()];
    let before;
    eachTrailPoint((x, y, space, late, jump) => {
      if (space !== this.map.space) return;
      const here = this.place(x, y);
      if (jump) whole.moveTo(...(before = here));
      whole.lineTo(...here);
      if (late) {
        lateParts.moveTo(...before);
        lateParts.lineTo(here[0] + 0.01, here[1]);
      }
      before = here;
    });
    pen.lineCap = pen.lineJoin = "round";
    for (const [path, name, width] of [[whole, "path", 1.2], [lateParts, "missing", 4]]) {
      pen.strokeStyle = colour(name);
      pen.lineWidth = width;
      pen.stroke(path);
    }
  }

  drawObserver(pen, x, y, late) {
    const [left, top] = this.place(x, y);
    pen.strokeStyle = colour("path");
    pen.lineWidth = 1;
    for (const [units, dashes] of [[data.radius, [3, 4]], [data.required, []]]) {
      const radius = units * this.scale;
      pen.setLineDash(dashes);
      pen.beginPath();
      if (data.box) pen.rect(left - radius, top - radius, 2 * radius, 2 * radius);
      else pen.arc(left, top, radius, 0, 2 * Math.PI);
      pen.stroke();
    }
    this.drawDot(pen, left, top, 4, late ? "missing" : "path");
  }

  drawDot(pen, x, y, radius, name) {
    pen.fillStyle = colour(name);
    pen.strokeStyle = colour("back");
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
  }

  drawPlaces(pen) {
    pen.textAlign = "center";
    for (const [i, { place }] of [...data.worst.entries()].reverse()) {
      if (place[2] !== this.map.space) continue;
      const [x, y] = this.place(...place);
      this.drawDot(pen, x, y - 14, 9, "missing");
      pen.fillStyle = colour("back");
      pen.fillText(i + 1, x, y - 10);
    }
  }

  drawRuler(pen, height) {
    const units = Number((100 / this.scale).toPrecision(1));
    pen.fillStyle = colour("text");
    pen.textAlign = "left";
    pen.fillRect(10, height - 10, units * this.scale, 2);
    pen.fillText(`${units.toLocaleString("en")} units; ${data.axes[0]} right, ${data.axes[1]} down`, 10, height - 16);
  }
}
