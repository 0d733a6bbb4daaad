// Which part of the ground a canvas shows. Points are pairs: units on the ground, or pixels from the canvas's corner.

const FINEST_SIDE = Math.min(...data.layers.flatMap((layer) => layer.cellSize).filter(Boolean), data.reach || 1);

class Camera {
  constructor(canvas) {
    this.canvas = canvas;
    this.centre = [0, 0];
    this.span = [1, 1];
    this.measure();
  }

  // Takes in the canvas's size and the span, for the conversions below.
  measure() {
    this.size = [this.canvas.clientWidth, this.canvas.clientHeight];
    this.scale = Math.min(...this.size.map((pixels, i) => pixels / this.span[i]));
    this.pixelsPerUnit = [this.scale, isSideView() ? -this.scale : this.scale];
  }

  toPixel(units, i) {
    return this.size[i] / 2 + (units - this.centre[i]) * this.pixelsPerUnit[i];
  }

  toPixels(point) {
    return point.map((units, i) => this.toPixel(units, i));
  }

  toGround(pixels) {
    return pixels.map((pixel, i) => this.centre[i] + (pixel - this.size[i] / 2) / this.pixelsPerUnit[i]);
  }

  // Shows the paths in the chosen space, and all of the space if the page has all its chunks.
  showWhole() {
    const {
      visited = [
        [0, 0, 0],
        [0, 0, 0],
      ],
      bounds,
    } = data.spaces[choice.space] ?? {};
    const margin = data.reach + 2 * FINEST_SIDE;
    const around = visited.map((corner, i) => corner.map((at) => at + (i ? margin : -margin)));
    const corners = (data.hasAllChunks && bounds ? [...visited, ...bounds] : around).map(onGround);
    const [least, most] = [Math.min, Math.max].map((pick) =>
      [0, 1].map((i) => pick(...corners.map((corner) => corner[i]))),
    );
    this.centre = least.map((at, i) => (at + most[i]) / 2);
    this.span = least.map((at, i) => Math.max(most[i] - at, FINEST_SIDE) * 1.03);
  }

  // Shows an observer's window, as large as it is at the chosen level.
  closeIn(observer) {
    const span = (3.5 * (observer?.radius ?? data.reach) + 4 * FINEST_SIDE) * 2 ** (choice.level ?? 0);
    this.span = [span, span];
  }

  // Keeps the point under `pixels` where it is.
  zoom(factor, pixels) {
    const longest = Math.max(...this.span);
    factor = clamp(longest * factor, FINEST_SIDE / 2, 1e19) / longest;
    this.centre = this.toGround(pixels).map((at, i) => at + (this.centre[i] - at) * factor);
    this.span = this.span.map((span) => span * factor);
    this.measure();
  }

  pan(pixels) {
    this.centre = this.centre.map((at, i) => at - pixels[i] / this.pixelsPerUnit[i]);
  }
}
