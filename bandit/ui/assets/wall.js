// The wall of ellipses. A tile lasts as long as its story, and CSS moves its shape between updates.

const TILE = `<svg viewBox="-110 -110 220 220" aria-hidden="true">
  <path class="nb-axes" d="M-105 0H105M0 -105V105"/><ellipse rx="100" ry="100"/>
  <path class="nb-truth" d="M0-13 3-4 12-4 5 2 8 11 0 5-8 11-5 2-12-4-3-4Z"/>
</svg><em></em><p><b></b><small></small></p><span></span>`;
const THINNEST = 0.03; // or an interval would be no line at all

function newTile(id) {
  const tile = Object.assign(document.createElement("div"), { innerHTML: TILE, role: "listitem" });
  tile.dataset.story = id;
  return tile;
}

function drawShape(tile, { long, short, degrees, truth: [x, y], widest }) {
  const ellipse = tile.querySelector("ellipse");
  const isNew = tile.degrees === undefined;
  // An ellipse is the same after half a turn, so it never needs more than a quarter.
  tile.degrees = degrees + 180 * Math.round(((tile.degrees ?? degrees) - degrees) / 180);
  const sized = (zoom) =>
    `rotate(${-tile.degrees}deg) scale(${zoom * long}, ${Math.max(zoom * short, THINNEST)})`;
  ellipse.style.transform = sized(1);
  tile.querySelector(".nb-truth").style.transform = `translate(${100 * x}px, ${-100 * y}px)`;
  // Most of a story's shrinking is over within one update, so that part is played back.
  if (isNew && long && !matchMedia("(prefers-reduced-motion: reduce)").matches) {
    const timing = { duration: 1800, easing: "ease-in-out" };
    ellipse.animate({ transform: sized(widest / long), offset: 0 }, timing);
  }
}

function draw(tile, { headline, colour, tag, figure, reach, about, shape }) {
  tile.style.setProperty("--colour", colour);
  tile.title = about;
  const texts = { em: tag, b: figure, small: reach, span: headline };
  for (const [part, text] of Object.entries(texts)) tile.querySelector(part).textContent = text;
  tile.classList.toggle("nb-shapeless", !shape);
  if (shape) drawShape(tile, shape);
}

export default function ({ data, parentElement }) {
  const wall = parentElement.querySelector(".nb-wall");
  if (wall.subject !== data.subject) wall.replaceChildren();
  wall.subject = data.subject;
  const fresh = !wall.children.length;
  const ids = new Set(data.tiles.map(({ id }) => id));
  const tiles = new Map([...wall.children].map((tile) => [tile.dataset.story, tile]));
  const vacated = [...wall.children].filter((tile) => !ids.has(tile.dataset.story));
  for (const story of data.tiles) {
    let tile = tiles.get(story.id);
    if (!tile) {
      // A new story takes the place of one that has left, so that the others stay where they are.
      tile = newTile(story.id);
      tile.classList.toggle("nb-arrived", !fresh);
      if (vacated.length) vacated.shift().replaceWith(tile);
      else wall.append(tile);
    }
    draw(tile, story);
  }
  for (const tile of vacated) tile.remove();
  const columns = Math.ceil(Math.sqrt(1.1 * ids.size));
  wall.style.setProperty("--columns", columns);
  wall.style.setProperty("--lines", ids.size > 3 * columns ? 1 : 2);
}
