// The plots over time: memory, the device, and the late frames above the slider.

const perSecond = (step, amount) => (step.seconds > 0 ? amount / step.seconds : 0);
const byteRate = (step) => perSecond(step, step.bytes);
const slotShare = (step) => perSecond(step, step.slotSeconds) / data.device.depth;
const peakOf = (valueOf) => Math.max(...data.steps.map(valueOf));
const isLateStep = (step) =>
  choice.observer === null || choice.observer >= trails.length
    ? step.late > 0
    : step.lateObservers.includes(choice.observer);

// A plot whose values are shares of the height of a lane. At first it is all one lane.
class Plot {
  constructor(id) {
    [this.pen, this.width, this.height] = penFor(byId(id));
    [this.ceiling, this.floor] = [17, this.height - 14];
    this.useLane(0, 1);
    this.pen.fillStyle = colour("missing") + "30";
    data.steps.forEach((step, i) => {
      if (isLateStep(step))
        this.pen.fillRect(this.edge(i), this.ceiling, Math.max(this.edge(1), 1), this.floor - this.ceiling);
    });
  }

  useLane(index, count) {
    const gap = 5;
    this.laneHeight = (this.floor - this.ceiling + gap) / count - gap;
    this.laneFloor = this.ceiling + index * (this.laneHeight + gap) + this.laneHeight;
  }

  edge(step) {
    return (step * this.width) / data.steps.length;
  }

  trace(shareOf) {
    this.pen.beginPath();
    data.steps.forEach((step, i) => {
      const y = this.laneFloor - this.laneHeight * (shareOf(step) || 0);
      this.pen.lineTo(this.edge(i), y);
      this.pen.lineTo(this.edge(i + 1), y);
    });
  }

  area(name, shareOf) {
    this.trace(shareOf);
    this.pen.lineTo(this.width, this.laneFloor);
    this.pen.lineTo(0, this.laneFloor);
    this.pen.fillStyle = colour(name) + "c0";
    this.pen.fill();
  }

  limit(shareOf) {
    this.trace(shareOf);
    this.pen.strokeStyle = colour("dim");
    this.pen.setLineDash([3, 4]);
    this.pen.stroke();
  }

  // `keys` holds the colour and the name of each series.
  finish(label, keys, step) {
    const { pen, width, height } = this;
    pen.fillStyle = colour("path");
    pen.fillRect(this.edge(step + 0.5), this.ceiling, 1, this.floor - this.ceiling);
    pen.fillStyle = colour("dim");
    pen.fillText(label, 0, this.ceiling - 6, width);
    pen.canvas.setAttribute("aria-description", label);
    pen.fillText(clockText(0), 0, height - 2);
    pen.textAlign = "right";
    pen.fillText(clockText(data.endTime), width, height - 2);
    pen.textAlign = "left";
    let x = (width - sum(keys, ([, text]) => pen.measureText(text).width + 22)) / 2;
    for (const [name, text] of keys) {
      pen.fillStyle = colour(name);
      pen.fillRect(x + 5, height - 10, 8, 8);
      pen.fillStyle = colour("dim");
      pen.fillText(text, x + 17, height - 2);
      x += pen.measureText(text).width + 22;
    }
  }
}

function drawMemory(index) {
  const plot = new Plot("memory");
  const [budget, used] = [peakOf((step) => step.budget), data.peakBytes];
  // Against a budget that is far away, the memory would be a flat line.
  const isRoomy = used * 8 < budget;
  const top = isRoomy ? used : Math.max(budget, used);
  plot.area("cached", (step) => step.used / top);
  plot.area("resident", (step) => step.resident / top);
  if (!isRoomy) plot.limit((step) => step.budget / top);
  const step = data.steps[index];
  const share = isRoomy ? `peak ${bytesText(used)}: ${percent(used / budget)} of the ` : "";
  const label = `${share}budget of ${bytesText(step.budget)}`;
  plot.finish(
    label,
    [
      ["resident", "resident"],
      ["cached", "other"],
    ],
    index,
  );
  byId("memory-now").textContent = `${bytesText(step.used)} used, ${bytesText(step.resident)} resident`;
}

function drawDevice(index) {
  const plot = new Plot("device");
  const step = data.steps[index];
  const { bytesPerS, depth } = data.device;
  const [peak, rate] = [peakOf(byteRate), `${bytesText(byteRate(step))}/s`];
  if (bytesPerS) {
    [
      ["loading", (one) => byteRate(one) / bytesPerS],
      ["cached", slotShare],
    ].forEach(([name, shareOf], lane) => {
      plot.useLane(lane, 2);
      plot.area(name, shareOf);
      plot.limit(() => 1);
    });
    plot.finish(
      `limit ${bytesText(bytesPerS)}/s, ${counted(depth, "slot")}; peak ${bytesText(peak)}/s`,
      [
        ["loading", "bytes"],
        ["cached", "slots"],
      ],
      index,
    );
    byId("device-now").textContent =
      `${rate} (${percent(byteRate(step) / bytesPerS)}), slots ${percent(slotShare(step))} busy`;
  } else {
    plot.area("loading", (one) => byteRate(one) / peak);
    const latency = step.latency > 0 ? `; latency now ${waitText(step.latency)}` : "";
    plot.finish(`peak ${bytesText(peak)}/s${latency}`, [["loading", "bytes"]], index);
    byId("device-now").textContent = `${rate}, ${brief(perSecond(step, step.reads))} reads/s`;
  }
}

function drawLateFrames() {
  const [pen, width, height] = penFor(byId("late"));
  const each = width / Math.max(data.steps.length - 1, 1);
  pen.fillStyle = colour("missing");
  data.steps.forEach((step, i) => {
    if (isLateStep(step))
      pen.fillRect((i - 0.5) * each, height, Math.max(each, 2), -4 - ((height - 4) * step.late) / step.frames);
  });
}
