// Draws the tree in the page's JSON. The program's text only ever becomes a text node, and nothing
// recurses, since a tree may be very deep.
"use strict";

/**
 * @typedef {{file: string, line: number, before: string, text: string}} Site
 * @typedef {{leaves: number, solutions: number}} Counts
 * @typedef {Counts & {kind: string, step: number, children: Branch[], label?: string, site?: number,
 *   collector?: number, continuation?: string, value?: string, more?: boolean,
 *   parent?: Branch, folded?: boolean, merged?: boolean}} Branch
 *   A `merged` branch draws each run of failed children as one mark.
 * @typedef {{nodes: Branch[], shape: string, label: string, caption: string, depth: number,
 *   parent?: Mark, children: Mark[], breadth: number, across: number, x: number, y: number}} Mark
 */

/** @type {(id: string) => any} */
const byId = (id) => document.getElementById(id);
/** @type {Counts & {root: Branch, sites: Site[], limit: number, omitted: Counts?, error: string?}} */
const tree = JSON.parse(byId("tree").textContent);
/** @type {SVGSVGElement} */
const picture = byId("picture");

const CHARACTER = 9.05, ROW = 30, LEVEL = 96, MARGIN = 40;
const DRAWN_WHOLE = 120, MOST_UNFOLDED = 160, SHORTEST_RUN = 2, LONGEST_LIST = 40;
const LEGIBLE_SCALE = 0.35, LARGEST_FIT = 1.5, PLAY_MILLISECONDS = 350;
/** @type {Record<string, string>} Outlines, each relative to its mark's centre. */
const SHAPES = {
  choice: "m-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0",
  sequence: "m0-8l8 8l-8 8l-8-8z",
  failure: "m-5.5-5.5l11 11m0-11l-11 11",
  solution: "m0-15l4.4 9l9.9 1.4l-7.2 7l1.7 9.8l-8.8-4.6l-8.8 4.6l1.7-9.8l-7.2-7l9.9-1.4z",
  unfinished: "m-6-6h12v12h-12z",
  folded: "m0-10l12 20h-24z",
  ring: "m-18 0a18 18 0 1 0 36 0a18 18 0 1 0-36 0",
};

/** @type {Branch[]} In the order of the search. */
const nodes = [];
/** @type {Map<number, number>} How many branches each test cut. */
const cuts = new Map();
for (const waiting = [tree.root]; waiting.length; ) {
  const node = /** @type {Branch} */ (waiting.pop());
  nodes[node.step] = node;
  for (const child of node.children) waiting.push(Object.assign(child, { parent: node }));
}
for (const { kind, site } of nodes) {
  if (kind === "failure" && site !== undefined) cuts.set(site, (cuts.get(site) ?? 0) + 1);
}
const tests = [...cuts.keys()].sort((a, b) => tree.sites[a].line - tree.sites[b].line);
const testNumbers = new Map(tests.map((site, index) => [site, index + 1]));
const lastStep = nodes.length - 1;

const view = { x: 0, y: 0, scale: 1, fitted: true, sideways: false };
let selected = tree.root, now = lastStep, player = 0;
/** @type {Mark[]} */
let marks = [];

/** @type {(number: number, one: string, several?: string) => string} */
const count = (number, one, several = one + "s") =>
  `${number.toLocaleString("en")} ${number === 1 ? one : several}`;
/** @type {(counts: Counts) => string} */
const summary = (counts) =>
  `${count(counts.leaves, "leaf", "leaves")}, ${count(counts.solutions, "solution")}`;
/** @type {(text: string, most: number) => string} */
const cut = (text, most) => (text.length > most ? [...text].slice(0, most - 1).join("") + "…" : text);
/** @type {(site?: number) => string} */
const source = (site) => (site === undefined ? "" : tree.sites[site].text.replace(/\s+/g, " "));
/** @type {(text: string) => number} */
const width = (text) => text.length * CHARACTER;
/** @type {(node: Branch) => string} */
const labelOf = (node) => node.label ?? source(node.collector).split(" ")[0].slice(1);

/** @type {<T extends {parent?: T}>(item: T | undefined) => T[]} From the root down to `item`. */
function pathTo(item) {
  const path = [];
  for (; item; item = item.parent) path.push(item);
  return path.reverse();
}

/** Folds failed subtrees, and then the later branches if there are still too many. */
function foldFailures() {
  let unfolded = 0;
  for (const node of nodes) {
    node.merged = true;
    const isHidden = node.parent?.folded ?? false;
    node.folded = isHidden || (node.parent && !node.solutions) || unfolded++ > MOST_UNFOLDED;
  }
  if (!tree.root.solutions) for (const node of pathTo(nodes[lastStep])) node.folded = false;
}

function unfoldAll() {
  for (const node of nodes) node.folded = node.merged = false;
}

/** @type {(group: Branch[], isOpen: boolean, parent?: Mark) => Mark} One mark for some siblings. */
function markFor(group, isOpen, parent) {
  const [node] = group, isRun = group.length > 1;
  const shape = isRun || (!isOpen && node.children.length) ? "folded" : node.kind;
  const label = isRun ? `${group.length.toLocaleString("en")} more` : cut(labelOf(node), 44);
  const sum = (/** @type {keyof Counts} */ key) => group.reduce((all, it) => all + it[key], 0);
  const test = cuts.size > 1 && node.site !== undefined ? `#${testNumbers.get(node.site)}` : "";
  const caption = {
    folded: sum("leaves").toLocaleString("en") + (sum("solutions") ? ` ★${sum("solutions")}` : ""),
    failure: view.sideways ? cut(source(node.site), 72) : test,
    solution: cut(node.value ?? "", view.sideways ? 72 : 32),
    unfinished: "unfinished",
  }[shape] ?? "";
  const breadth = view.sideways ? ROW : Math.max(28, width(label) + 14, width(caption) + 14);
  const depth = parent ? parent.depth + 1 : 0;
  return { nodes: group, shape, label, caption, depth, parent, children: [], breadth, across: 0, x: 0, y: 0 };
}

/** @type {(node: Branch, shown: Set<Branch>) => Branch[][]} The children that share each mark. */
function groupsOf(node, shown) {
  const isSpent = (/** @type {Branch} */ child) =>
    !shown.has(child) && (child.folded || !child.children.length) && child.kind !== "unfinished" &&
    (!child.solutions || (child.folded && node.children.length > MOST_UNFOLDED));
  /** @type {Branch[][]} */
  const runs = [];
  for (const child of node.children) {
    const run = runs.at(-1);
    if (node.merged && run && isSpent(run[0]) && isSpent(child)) run.push(child);
    else runs.push([child]);
  }
  return runs.flatMap((run) => (run.length > SHORTEST_RUN ? [run] : run.map((child) => [child])));
}

/** Makes the marks and places them. The way to the selected node is always open. */
function layOut() {
  const path = pathTo(selected), shown = new Set(path), above = new Set(path.slice(0, -1));
  const isOpen = (/** @type {Branch} */ node) => !node.folded || above.has(node);
  /** @type {number[]} The first free place across each level, and each level's longest label. */
  const free = [], longest = [];
  const waiting = [{ mark: markFor([tree.root], isOpen(tree.root)), entered: false }];
  marks = [];
  while (waiting.length) {
    const { mark, entered } = /** @type {typeof waiting[0]} */ (waiting.pop());
    // Sideways, captions run across the levels, so each leaf has a row to itself.
    const level = view.sideways ? 0 : mark.depth, start = free[level] ?? 0;
    if (!entered) {
      marks.push(mark);
      longest[mark.depth] = Math.max(longest[mark.depth] ?? 0, width(mark.label));
      const groups = mark.shape === "folded" ? [] : groupsOf(mark.nodes[0], shown);
      mark.children = groups.map((group) => markFor(group, isOpen(group[0]), mark));
      waiting.push({ mark, entered: true });
      for (const child of mark.children.toReversed()) waiting.push({ mark: child, entered: false });
      const overhang = (mark.breadth - mark.children.reduce((all, it) => all + it.breadth, 0)) / 2;
      if (!view.sideways && groups.length) free[level + 1] = Math.max(free[level + 1] ?? 0, start + overhang);
      continue;
    }
    if (!view.sideways) closeUp(mark.children);
    const [first, last] = [mark.children[0], mark.children.at(-1)];
    const least = start + mark.breadth / 2, centre = last ? (first.across + last.across) / 2 : least;
    mark.across = view.sideways ? centre : Math.max(centre, least);
    free[level] = Math.max(start, mark.across + mark.breadth / 2);
  }
  let reach = 0;
  const columns = longest.map((label) => (reach += label + 84));
  for (const mark of marks) {
    [mark.x, mark.y] = view.sideways ? [columns[mark.depth], mark.across] : [mark.across, mark.depth * LEVEL];
  }
}

/** @type {(siblings: Mark[]) => void} Moves the leaves before the first subtree up against it. */
function closeUp(siblings) {
  for (let index = siblings.findIndex((it) => it.children.length) - 1; index >= 0; index--) {
    const [mark, next] = [siblings[index], siblings[index + 1]];
    mark.across = next.across - (mark.breadth + next.breadth) / 2;
  }
}

function fit() {
  let [left, right, top, bottom] = [Infinity, -Infinity, Infinity, -Infinity];
  for (const { x, y, breadth, caption, label } of marks) {
    left = Math.min(left, x - (view.sideways ? width(label) + 24 : breadth / 2));
    right = Math.max(right, x + (view.sideways ? width(caption) + 24 : breadth / 2));
    [top, bottom] = [Math.min(top, y - (label && !view.sideways ? 40 : 12)), Math.max(bottom, y + 30)];
  }
  const { width: wide, height: high } = picture.getBoundingClientRect();
  view.scale = Math.min((wide - MARGIN) / (right - left), (high - MARGIN) / (bottom - top), LARGEST_FIT);
  view.x = (wide - (left + right) * view.scale) / 2;
  view.y = (high - (top + bottom) * view.scale) / 2;
  view.fitted = true;
}

/** @type {(mark: Mark) => string} */
function edgeTo({ x, y, label, parent = { x, y } }) {
  const [px, py] = [parent.x, parent.y];
  if (view.sideways) return `M${px} ${py}C${px + 30} ${py} ${px + 14} ${y} ${px + 44} ${y}H${x}`;
  const end = y - (label ? 42 : 20), middle = (py + end) / 2;
  return `M${px} ${py}C${px} ${middle + 8} ${x} ${middle - 8} ${x} ${end}V${y}`;
}

/** @type {(tag: string, attributes: Record<string, string | number>, text?: string) => SVGElement} */
function svg(tag, attributes, text = "") {
  const element = /** @type {SVGElement} */ (document.createElementNS(picture.namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.textContent = text;
  return element;
}

/** Draws what is in view. All the outlines of one style are one path, so that thousands are cheap. */
function paint() {
  const box = picture.getBoundingClientRect(), { scale, sideways } = view;
  const chosen = marks.find((mark) => mark.nodes[0] === selected);
  /** @type {Record<string, string>} In the order of painting. */
  const paths = {
    trail: pathTo(chosen).slice(1).map(edgeTo).join(""), "edge future": "", edge: "", "edge aside": "",
    "edge fruitful": "", "edge aside fruitful": "", plate: "", ring: `M${chosen?.x} ${chosen?.y}${SHAPES.ring}`,
  };
  const scene = svg("g", { transform: `translate(${view.x} ${view.y}) scale(${scale})`, style: `--pixel: ${1 / scale}px` });
  /** @type {(text: string, style: string, centre: number[]) => void} On a plate that hides edges. */
  const write = (text, style, [x, y]) => {
    if (!text) return;
    paths.plate += `M${x - width(text) / 2} ${y - 7}h${width(text)}v14h${-width(text)}z`;
    scene.append(svg("text", { x, y, class: style }, text));
  };
  const isOutside = (/** @type {number[]} */ [a, b, shift, size]) =>
    (Math.max(a, b) + 700) * scale + shift < 0 || (Math.min(a, b) - 700) * scale + shift > size;
  for (const mark of marks) {
    const { x, y, label, caption, parent = mark, nodes: [node] } = mark;
    if (isOutside([x, parent.x, view.x, box.width]) || isOutside([y, parent.y, view.y, box.height])) continue;
    if (node.step > now) {
      paths["edge future"] += edgeTo(mark);
      continue;
    }
    const fruit = node.solutions && (now === lastStep || mark.shape === "solution") ? " fruitful" : "";
    const aside = node.collector !== undefined && node.label === undefined ? " aside" : "";
    const style = mark.shape === "folded" ? "folded" + fruit : mark.shape;
    if (mark.parent) paths["edge" + aside + fruit] += edgeTo(mark);
    paths[style] = `${paths[style] ?? ""}M${x} ${y}${SHAPES[mark.shape]}`;
    if (scale < LEGIBLE_SCALE) continue;
    const labelStyle = mark.nodes.length > 1 ? "many" : "label" + fruit;
    write(label, labelStyle, sideways ? [x - 24 - width(label) / 2, y] : [x, y - 31]);
    write(caption, style, sideways ? [x + 24 + width(caption) / 2, y] : [x, y + 28]);
    if (node.more && style === "choice") write("…", "more", sideways ? [x, y + 26] : [x + 28, y - 6]);
  }
  scene.prepend(...Object.entries(paths).map(([style, d]) => svg("path", { class: style, d })));
  picture.replaceChildren(scene);
}

/** @type {(tag: string, ...content: (string | Node)[]) => HTMLElement} */
function html(tag, ...content) {
  const element = document.createElement(tag);
  for (const part of content) element.append(part);
  return element;
}

/** @type {(title: string, index?: number) => HTMLElement[]} */
function siteSection(title, index) {
  if (index === undefined) return [];
  const { before, text, line } = tree.sites[index], indent = before.search(/\S|$/);
  const lines = text.replace(/\n\s*\n/g, "\n").replace(new RegExp(`\n[ \t]{0,${indent}}`, "g"), "\n");
  return [html("h2", `${title}, line ${line}`), html("pre", before.slice(indent), html("mark", lines))];
}

/** @type {(piece: string) => string | Node} */
const stressHole = (piece) => (piece === "□" ? html("b", piece) : piece);

function describe() {
  const node = selected, path = pathTo(node).filter(labelOf), recent = path.slice(-LONGEST_LIST);
  const section = (/** @type {string} */ title, /** @type {string=} */ text) =>
    text ? [html("h2", title), html("pre", ...text.split(/(□)/).map(stressHole))] : [];
  const steps = html("ol", ...recent.map((it) => html("li", labelOf(it))));
  steps.setAttribute("start", String(path.length - recent.length + 1));
  const heading = html("p", node.kind[0].toUpperCase() + node.kind.slice(1));
  heading.className = node.kind;
  const branches = `${count(node.children.length, "branch", "branches")}${node.more ? " so far" : ""}`;
  byId("details").replaceChildren(
    heading,
    html("p", node.children.length ? `${branches}, ${summary(node)}` : ""),
    ...section("Value", node.value),
    ...siteSection(node.kind === "failure" ? "The test" : "Source", node.site),
    ...(path.length ? [html("h2", "Path"), steps] : []),
    ...section("Continuation", node.continuation),
    ...section("Continuation of its choice", node.continuation ? "" : node.parent?.continuation),
    ...siteSection("Collector", node.collector),
  );
  byId("time").value = now;
  byId("step").textContent = `${now.toLocaleString("en")} / ${lastStep.toLocaleString("en")}`;
  byId("play").textContent = player ? "Pause" : "Play";
}

/** Redraws after a change, keeping the selected node in sight and its surroundings in place. */
function update() {
  const before = new Map(marks.map((mark) => [mark.nodes[0], mark]));
  layOut();
  const path = pathTo(marks.find((mark) => mark.nodes[0] === selected));
  const anchor = path.findLast((mark) => before.has(mark.nodes[0])) ?? marks[0];
  const was = before.get(anchor.nodes[0]) ?? anchor, box = picture.getBoundingClientRect();
  const { x, y } = path[path.length - 1];
  if (view.fitted) fit();
  else {
    const within = (/** @type {number[]} */ [shift, at, size]) =>
      Math.min(Math.max(shift + at * view.scale, size * 0.15), size * 0.85) - at * view.scale;
    view.x = within([view.x + (was.x - anchor.x) * view.scale, x, box.width]);
    view.y = within([view.y + (was.y - anchor.y) * view.scale, y, box.height]);
  }
  paint();
  describe();
}

/** @type {(node?: Branch) => void} */
function select(node = selected) {
  selected = node;
  now = Math.max(now, node.step);
}

/** @type {(step: number) => void} */
function goTo(step) {
  now = Math.min(Math.max(step, 0), lastStep);
  selected = nodes[now];
  if (now === lastStep) pause();
}

function pause() {
  clearInterval(player);
  player = 0;
}

function play() {
  if (now === lastStep) goTo(0);
  player = setInterval(() => press("n"), PLAY_MILLISECONDS);
}

function toggle() {
  if (selected.children.length) selected.folded = !selected.folded;
  else if (selected.parent) selected.parent.merged = !selected.parent.merged;
}

/** @type {(factor: number, x?: number, y?: number) => void} Zooms about a point of the picture. */
function zoom(factor, x = picture.clientWidth / 2, y = picture.clientHeight / 2) {
  const scale = Math.min(Math.max(view.scale * factor, 1e-5), 6), change = scale / view.scale;
  view.scale = scale;
  pan((x - view.x) * (1 - change), (y - view.y) * (1 - change));
}

/** @type {(dx: number, dy: number) => void} */
function pan(dx, dy) {
  Object.assign(view, { x: view.x + dx, y: view.y + dy, fitted: false });
  paint();
}

/** @type {(dx: number, dy: number) => void} Moves the selection in a direction on the screen. */
function move(dx, dy) {
  const [across, down] = view.sideways ? [dy, dx] : [dx, dy], siblings = selected.parent?.children ?? [];
  if (across) select(siblings[siblings.indexOf(selected) + across]);
  else select(down > 0 ? selected.children[0] : selected.parent);
}

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** @type {Record<string, number>} */
const ZOOMS = { "+": 1.4, "=": 1.4, "-": 1 / 1.4 };
/** @type {Record<string, () => unknown>} */
const COMMANDS = {
  Enter: toggle,
  Home: () => goTo(0),
  End: () => goTo(lastStep),
  " ": () => (player ? pause() : play()),
  n: () => goTo(now === lastStep && selected === tree.root ? 1 : now + 1),
  p: () => goTo(now - 1),
  s: () => {
    const solutions = nodes.filter((node) => node.kind === "solution");
    goTo((solutions.find((node) => node.step > selected.step) ?? solutions[0])?.step ?? now);
  },
  f: foldFailures,
  u: unfoldAll,
  t: () => Object.assign(view, { sideways: !view.sideways, fitted: true }),
  0: () => (view.fitted = true),
};

/** @type {(key: string, shifted?: boolean) => boolean} Obeys `key`, and says whether it is one. */
function press(key, shifted = false) {
  if (key in ZOOMS) zoom(ZOOMS[key]);
  else if (key in ARROWS && shifted) pan(ARROWS[key][0] * -120, ARROWS[key][1] * -120);
  else if (key in ARROWS || key in COMMANDS) {
    key in ARROWS ? move(...ARROWS[key]) : COMMANDS[key]();
    update();
  } else return false;
  return true;
}

/** @type {(event: MouseEvent) => void} Selects the nearest mark. A fold opens, as does a second click. */
function click(event) {
  const box = picture.getBoundingClientRect();
  const [x, y] = [(event.clientX - box.left - view.x) / view.scale, (event.clientY - box.top - view.y) / view.scale];
  const distance = (/** @type {Mark} */ mark) => Math.hypot(mark.x - x, mark.y - y);
  const mark = marks.reduce((best, it) => (distance(it) < distance(best) ? it : best));
  if (distance(mark) > Math.max(45, 20 / view.scale)) return;
  const [node] = mark.nodes, isAgain = node === selected;
  select(node);
  if (mark.nodes.length > 1 && node.parent) node.parent.merged = false;
  else if (mark.shape === "folded" || isAgain) toggle();
  view.fitted &&= mark.nodes.length < 12;
  update();
}

function listen() {
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    const isTheControls = target instanceof HTMLButtonElement
      ? key === " " || key === "Enter"
      : target instanceof HTMLInputElement && key in ARROWS;
    if (isTheControls || event.ctrlKey || event.metaKey || event.altKey) return;
    if (press(key.length === 1 ? key.toLowerCase() : key, event.shiftKey)) event.preventDefault();
  });
  for (const button of document.querySelectorAll("button")) {
    button.onclick = (event) => {
      press(button.dataset.key ?? "");
      if (event.detail) picture.focus();
    };
  }
  byId("time").oninput = () => {
    goTo(byId("time").valueAsNumber);
    update();
  };
  let dragged = 0;
  picture.onpointerdown = () => (dragged = 0);
  picture.onpointermove = ({ buttons, movementX, movementY, pointerId }) => {
    if (!buttons || (dragged += Math.hypot(movementX, movementY)) < 5) return;
    picture.setPointerCapture(pointerId);
    pan(movementX, movementY);
  };
  picture.onclick = (event) => dragged < 5 && click(event);
  picture.onwheel = (event) => {
    const box = picture.getBoundingClientRect();
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 400), event.clientX - box.left, event.clientY - box.top);
  };
  addEventListener("resize", update);
}

function start() {
  const { omitted, error, limit, sites } = tree;
  document.title = byId("title").textContent = sites[0]?.file.split(/[/\\]/).pop() ?? "Search tree";
  byId("totals").textContent = summary(tree);
  byId("notes").textContent = [
    omitted && `Past the limit of ${count(limit, "node")}, these were only counted: ${summary(omitted)}`,
    error && `The run stopped: ${cut(error, 200)}`,
  ].filter(Boolean).join("\n");
  byId("time").max = lastStep;
  const items = tests.slice(0, LONGEST_LIST).map((site) =>
    html("li", cut(source(site), 120), html("small", `line ${sites[site].line}, ${count(cuts.get(site) ?? 0, "failure")}`)));
  if (items.length) byId("tests").append(html("h2", "Tests that failed"), html("ol", ...items));
  if (nodes.length > DRAWN_WHOLE) foldFailures();
  // Sideways has room for the tests' text, so it is chosen unless it would be much smaller.
  const [upright, turned] = [false, true].map((sideways) => {
    view.sideways = sideways;
    update();
    return view.scale;
  });
  view.sideways = turned >= Math.min(upright, 1);
  update();
  listen();
  picture.focus();
}

start();
