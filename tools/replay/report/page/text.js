// Words for numbers, and the making of elements. Names reach the page only as text nodes.

const byId = (id) => document.getElementById(id);
const rootStyle = getComputedStyle(document.documentElement);
const colour = (name) => rootStyle.getPropertyValue("--" + name).trim();

const number = (value) => value.toLocaleString("en", { maximumSignificantDigits: 15 });
const brief = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
const waitText = (seconds) => (seconds < 1 ? `${brief(seconds * 1000)} ms` : `${brief(seconds)} s`);
const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

// Rounded as the terminal does.
function bytesText(bytes) {
  if (bytes < 1024) return `${Math.round(bytes)} B`;
  const unit = Math.min(Math.floor(Math.log2(bytes) / 10), 4);
  const amount = bytes / 1024 ** unit;
  return `${amount.toFixed(amount < 100 && amount % 1 ? 1 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB"][unit]}`;
}

function clockText(seconds) {
  const tenths = Math.round(seconds * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

// "a, b and 3 more"
function listed(names, most) {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${number(names.length - most)} more` : "");
}

function append(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  if (className) element.className = className;
  return element;
}

// Clears a canvas, and returns a pen that measures in CSS pixels, with the width and the height.
function penFor(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  return [pen, width, height];
}
