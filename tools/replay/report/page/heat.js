// The map's ground: the size of every chunk that the page knows, whether or not it is in play.

const HEAT_SHADES = 32;

const heatPalette = (() => {
  const [cold, hot] = ["cold", "hot"].map((name) =>
    colour(name)
      .match(/\w\w/g)
      .map((hex) => parseInt(hex, 16)),
  );
  const mix = (share) => cold.map((part, i) => Math.round(part + (hot[i] - part) * share));
  return Array.from({ length: HEAT_SHADES }, (_, shade) => `rgb(${mix(shade / (HEAT_SHADES - 1))})`);
})();

const heatBytes = (cell) => (data.hasAllChunks ? cell.stored || cell.size : cell.size);
let lastHeat = { key: "" };

// The chosen chunks of the finest level among them, by shade, with the least and the most bytes of any.
function heatAt(height) {
  const slab = height === null ? null : data.layers.map((layer) => Math.floor(height / layer.cellSize[choice.up]));
  const key = JSON.stringify([choice.space, choice.layer, choice.level, choice.up, slab]);
  if (key === lastHeat.key) return lastHeat;
  const chosen = cells.filter(
    (cell) => !cell.isAsset && cell.space === choice.space && heatBytes(cell) > 0 && isChosen(cell, height),
  );
  const level = chosen.reduce((finest, cell) => Math.min(finest, cell.level), Infinity);
  const sorted = chosen.filter((cell) => cell.level === level).sort((a, b) => heatBytes(a) - heatBytes(b));
  const [least, most] = sorted.length ? [sorted[0], sorted.at(-1)].map(heatBytes) : [0, 0];
  const shades = heatPalette.map(() => []);
  for (const cell of sorted) {
    const share = most > least ? Math.sqrt((heatBytes(cell) - least) / (most - least)) : 0.3;
    shades[Math.round(share * (HEAT_SHADES - 1))].push(cell);
  }
  return (lastHeat = { key, least, most, shades });
}
