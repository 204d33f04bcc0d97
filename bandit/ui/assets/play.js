// Play's front pages. Opening a story is the browser's own affair. All else is a numbered message,
// and the next is sent only when the server has drawn its answer to the last, so none is lost.
// Users' text goes only into textContent and attributes.

const MOST_LABELLED_TOPICS = 6;
const REPEAT_MS = 2000;
const IDLE = "[data-test-connection-state=CONNECTED]:not([data-test-script-state=running])";
const calm = matchMedia("(prefers-reduced-motion: reduce)");

class FrontPages {
  message = null; // the one that awaits its answer
  intents = [];
  column = 0; // where the digits open stories

  constructor(root) {
    this.root = root;
    root.addEventListener("click", (event) => this.click(event.target.closest("button")));
    root.addEventListener("focusin", ({ target }) => target.place && this.aim(target.place[0]));
    const key = (event) => {
      if (root.isConnected) this.key(event);
      else window.removeEventListener("keydown", key, true);
    };
    window.addEventListener("keydown", key, true);
  }

  receive({ data, setStateValue }) {
    Object.assign(this, { view: data, setStateValue });
    const kept = JSON.parse(sessionStorage.getItem(`play-${data.run}`));
    this.kept = kept?.turn === data.turn ? kept : { turn: data.turn, [data.reader]: data.opened };
    if (data.handled >= this.message?.number) this.message = null;
    draw(this.root, data);
    this.aim(this.column);
    this.intend();
  }

  // In the order of opening. They outlast a reload, and a spell as another reader.
  get opened() {
    const shown = this.view.columns.flatMap((column) => column.cards.map((card) => card.id));
    return (this.kept[this.view.reader] ?? []).filter((id) => shown.includes(id));
  }

  toggle(id) {
    const others = this.opened.filter((other) => other !== id);
    this.kept[this.view.reader] = this.opened.includes(id) ? others : [...others, id];
  }

  intend(...intents) {
    this.intents.push(...intents);
    while (!this.message && this.intents.length) this.intents.shift()();
    sessionStorage.setItem(`play-${this.view.run}`, JSON.stringify(this.kept));
    this.root.ariaBusy = Boolean(this.message);
    drawOpened(this.root, this.view, this.opened);
  }

  act(action) {
    const { view, opened } = this;
    if (action === "undo" && opened.length) return this.toggle(opened.at(-1));
    if (action === "undo" && !view.undoable) return;
    this.message = { number: view.handled + 1, revision: view.revision, action, opened };
    this.send(this.message);
  }

  // A message is lost while the connection is down. Its number makes a repeat harmless.
  send(message, attempt = 0) {
    if (this.message !== message || !this.root.isConnected) return;
    if (!attempt || document.querySelector(IDLE)) this.setStateValue("message", { ...message, attempt });
    setTimeout(() => this.send(message, attempt + 1), REPEAT_MS);
  }

  click(button) {
    if (!button) return;
    const { story, dataset } = button;
    const { turn } = this.view;
    // A click is for the story that was on screen, and not for the round that is on its way.
    if (story) this.intend(() => this.view.turn === turn && this.toggle(story));
    else this.intend(() => this.act(dataset.action));
  }

  key(event) {
    const { target, key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || isTyping(target)) return;
    this.root.classList.add("nb-by-keys");
    const action = { n: "next", u: "undo" }[key.toLowerCase()];
    const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[key];
    if (action || /^[1-9]$/.test(key)) {
      const { column } = this;
      if (!event.repeat) this.intend(() => (action ? this.act(action) : this.open(column, key - 1)));
    } else if (step && target.place) {
      cardAt(this.root, target.place[0] + step[0], target.place[1] + step[1])?.focus();
    } else if (step?.[0] && !target.matches("input, [role=slider], [role=radio], [role=tab]")) {
      this.aim(this.column + step[0]);
    } else return;
    event.preventDefault();
    event.stopPropagation();
  }

  open(column, digit) {
    const card = this.numbered(column)[digit];
    if (card) this.toggle(card.story);
  }

  // Where a page is one story, the digits run across the columns.
  numbered(column) {
    const single = this.view.columns[0].cards.length === 1;
    const cards = [...this.root.querySelectorAll("button.nb-card")];
    return cards.filter((card) => single || card.place[0] === column).slice(0, 9);
  }

  aim(column) {
    this.column = Math.min(Math.max(column, 0), this.view.columns.length - 1);
    const numbered = this.numbered(this.column);
    for (const card of this.root.querySelectorAll("button.nb-card")) {
      write(card, "kbd", numbered.indexOf(card) + 1 || "");
    }
    write(this.root, ".nb-digits", numbered.length > 1 ? `1–${numbered.length}` : "1");
    const { columns } = this.view;
    this.root.querySelector(".nb-sideways").hidden = columns.length < 2 || columns[0].cards.length < 2;
  }
}

// A select box keeps the focus after a choice, but needs the keys only while its list is open.
function isTyping(target) {
  if (document.querySelector("[data-testid=stDialog]")) return true;
  if (target.role === "combobox") return target.ariaExpanded === "true";
  return target.matches("textarea, input:not([type=checkbox], [type=radio], [type=range])");
}

function cardAt(root, column, position) {
  return root.querySelector(".nb-columns").children[column]?.querySelectorAll(".nb-card")[position];
}

function write(parent, selector, text) {
  const element = parent.querySelector(selector);
  if (element.textContent !== String(text)) element.textContent = text;
  return element;
}

function style(element, variables) {
  for (const [name, value] of Object.entries(variables)) element.style.setProperty(`--${name}`, value);
}

// Elements are kept from round to round, so the focus stays and bars glide to their new lengths.
function fill(parent, kind, items, drawOne) {
  const template = parent.closest(".nb-play").querySelector(`template.nb-${kind}`);
  while (parent.children.length > items.length) parent.lastElementChild.remove();
  while (parent.children.length < items.length) {
    parent.append(template.content.firstElementChild.cloneNode(true));
  }
  items.forEach((item, at) => drawOne(parent.children[at], item, at));
}

function draw(root, view) {
  write(root, ".nb-round", `Round ${(view.turn + 1).toLocaleString("en")}.`);
  write(root, ".nb-sentence", view.sentence);
  write(root, ".nb-invitation", view.invitation).hidden = !view.invitation;
  write(root, "[data-action=crowd]", view.crowd);
  root.querySelector("[data-action=why]").ariaExpanded = view.why;
  if (view.why && root.showedWhy === false) scrollToWhy();
  root.showedWhy = view.why;
  style(root, { columns: view.columns.length, positions: view.columns[0].cards.length });
  fill(root.querySelector(".nb-columns"), "column", view.columns, drawColumn);
}

function drawColumn(section, column, at) {
  style(section, { policy: column.colour });
  section.ariaLabel = `Front page ${at + 1}, by ${column.name}`;
  write(section, "h2", column.name).parentElement.title = column.about;
  write(section, ".nb-manner", column.manner);
  const cards = section.querySelector(".nb-cards");
  const before = [...cards.children].map((card) => card.story + card.headline);
  fill(cards, "card", column.cards, (button, card, position) => {
    drawCard(button, card);
    button.place = [at, position];
    if (before[position] !== card.id + card.headline && !calm.matches) {
      const timing = { duration: 220, delay: 30 * position, easing: "ease-out", fill: "backwards" };
      button.animate({ opacity: [0.35, 1], translate: ["0 6px", "0 0"] }, timing);
    }
  });
  drawTastes(section.querySelector(".nb-likes"), column);
}

function drawCard(button, card) {
  Object.assign(button, { story: card.id, headline: card.headline });
  style(button, { topic: card.colour, estimate: card.estimate, bonus: card.bonus });
  write(button, ".nb-title", card.headline).title = card.headline;
  write(button, ".nb-teaser", card.teaser).title = card.teaser;
  write(button, ".nb-topic", card.topic).title = card.topic;
  write(button, ".nb-tag", card.tag);
  write(button, ".nb-reason", card.reason).title = card.sum;
  Object.assign(button.querySelector(".nb-bar"), { title: card.sum, hidden: !card.sum });
  drawPicture(button.querySelector(".nb-picture"), card);
}

// The topic gives the colour. The id gives a pattern, which a story keeps through its follow-ups.
function drawPicture(picture, card) {
  let seed = [...card.id].reduce((sum, letter) => Math.imul(sum ^ letter.codePointAt(0), 2654435761), 7);
  const pick = (count) => ((seed = Math.imul(seed ^ (seed >>> 15), 2246822519) + 1) >>> 8) % count;
  Object.assign(picture.dataset, { icon: card.icon, pattern: (Number(card.id) || pick(4)) % 4 });
  style(picture, { x: `${pick(100)}%`, y: `${pick(100)}%`, angle: `${100 + pick(140)}deg` });
}

function drawTastes(likes, { tastes, favourites }) {
  likes.classList.toggle("nb-many", tastes.length > MOST_LABELLED_TOPICS);
  write(likes, ".nb-favourites", favourites).title = favourites;
  fill(likes.querySelector(".nb-tastes"), "taste", tastes, (bar, taste) => {
    style(bar, { topic: taste.colour, height: taste.height });
    write(bar, "b", taste.estimate ?? "?");
    write(bar, "span", taste.topic);
    bar.title = bar.ariaLabel = `${taste.topic}: ${taste.estimate ?? "nothing to go on"}`;
  });
}

function drawOpened(root, view, opened) {
  for (const card of root.querySelectorAll("button.nb-card")) {
    card.ariaPressed = opened.includes(card.story);
  }
  root.querySelectorAll(".nb-score").forEach((score, at) => {
    const { cards, clicks, shown } = view.columns[at];
    write(score, "b", (clicks + cards.filter((card) => opened.includes(card.id)).length).toLocaleString("en"));
    write(score, "span", `of ${(shown + cards.length).toLocaleString("en")} opened`);
  });
  // A disabled button would drop the focus.
  root.querySelector("[data-action=undo]").ariaDisabled = !opened.length && !view.undoable;
}

// The section comes after the pages, and its charts later still.
function scrollToWhy(tries = 100) {
  const section = document.querySelector(".st-key-why:has(.st-key-why-end)");
  if (section) section.scrollIntoView({ behavior: calm.matches ? "instant" : "smooth" });
  else if (tries) setTimeout(scrollToWhy, 50, tries - 1);
}

export default function (component) {
  const root = component.parentElement.querySelector(".nb-play");
  (root.pages ??= new FrontPages(root)).receive(component);
}
