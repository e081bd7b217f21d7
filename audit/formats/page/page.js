// Draws the audit. Its texts may hold anything, so they reach the page only through `element` and `plain`.
/* global treemap */

const ROWS = 50; // of a list, at first; each "more" adds ten times as many
// In square pixels. What is smaller shares one tile, which also bounds how many there are.
const SMALLEST_TILE = 220;
const SMALLEST_TILE_UP_CLOSE = 30;
const MOST_TILES = 2500; // in one group

const byId = (id) => document.getElementById(id);
const sum = (items, key = "bytes") => items.reduce((total, item) => total + item[key], 0);
const largestFirst = (items) => [...items].sort((one, other) => other.bytes - one.bytes);

// The audit.

function load() {
  const data = JSON.parse(byId("data").textContent);
  const origins = data.origins.map((origin) => ({ ...origin, type: "origin", objects: [], files: [] }));
  const steps = data.steps.map(([kind, label, outcome, observed, command, runs]) => {
    return { type: "step", kind, label, outcome, observed, command, runs };
  });
  const files = data.files.map(([label, digest, origin, isTool, maker], index) => {
    return { type: "file", index, label, digest, origin: origins[origin], isTool, maker: steps[maker] };
  });
  const sections = data.sections.map(([label, bytes, linker, padding]) => {
    return { label, bytes, linker, padding };
  });
  const objects = data.objects.map((row) => {
    const [label, path, member, digest, origin, taken, prebuilt, maker, bytes, shares, note] = row;
    const object = { type: "object", label, path, member, digest, taken, prebuilt, bytes, shares, note };
    return { ...object, origin: origins[origin], maker: steps[maker] };
  });
  for (const file of files) file.origin.files.push(file);
  for (const object of objects) object.origin.objects.push(object);
  origins.forEach((origin, index) => {
    origin.hue = (255 + index * 137.5) % 360;
    origin.children = largestFirst(origin.objects.filter((object) => object.taken && object.bytes > 0));
    origin.bytes = sum(origin.children);
  });
  const linker = { type: "linker", label: "linker and padding" };
  linker.bytes = sum(sections, "linker") + sum(sections, "padding");
  const children = largestFirst([...origins, linker].filter((part) => part.bytes > 0));
  const output = { ...data.output, type: "output", label: data.output.name, children, bytes: sum(children) };
  const needs = data.needs.map(([label, file]) => ({ label, file: files[file] }));
  return { output, origins, steps, files, sections, objects, needs, words: data.words };
}

const audit = load();

function readsOf(step) {
  const files = [];
  for (let i = 0, next = 0; i < step.runs.length; i += 2) {
    next += step.runs[i];
    for (let n = step.runs[i + 1]; n > 0; n--) files.push(audit.files[next++]);
  }
  return files;
}

function didRead(step, file) {
  for (let i = 0, end = 0; i < step.runs.length && end + step.runs[i] <= file.index; i += 2) {
    end += step.runs[i] + step.runs[i + 1];
    if (file.index < end) return true;
  }
  return false;
}

// Text and elements.

// Spells out what would be invisible, or would reorder the text around it.
function plain(text) {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (c) => `\\u{${c.codePointAt(0).toString(16)}}`);
}

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean).map((child) => (typeof child === "string" ? plain(child) : child)));
  return node;
}

function button(className, action, ...children) {
  const node = element("button", className, ...children);
  node.addEventListener("click", action);
  return node;
}

const count = (number) => number.toLocaleString("en-US");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return power === 0 ? `${bytes} B` : `${(bytes / 1024 ** power).toFixed(1)} ${" KMG"[power]}iB`;
}

function exactSize(bytes) {
  return bytes < 1024 ? size(bytes) : `${size(bytes)} (${counted(bytes, "byte")})`;
}

function tinted(node, item) {
  const hue = (item.origin ?? item).hue;
  if (hue === undefined) node.classList.add("grey");
  else node.style.setProperty("--hue", hue);
  return node;
}

// The details.

const link = (item) => item && button("link", () => select(item), item.label);
const code = (text) => text && element("code", "", text);

function facts(entries) {
  const known = Object.entries(entries).filter(([, value]) => value);
  return element("dl", "", ...known.flatMap(([key, it]) => [element("dt", "", key), element("dd", "", it)]));
}

function remark(item) {
  if (item.type === "step") return item.kind;
  if (item.type === "file") return item.isTool ? "tool" : item.origin.label;
  if (item.taken === false) return "not taken";
  return item.bytes || item.type === "object" ? size(item.bytes) : counted(item.files.length, "file");
}

function itemRow(item) {
  const parts = [element("i", "dot"), element("span", "", item.label), element("small", "", remark(item))];
  return tinted(
    button("row", () => select(item), ...parts),
    item,
  );
}

function list(title, items, row = itemRow) {
  if (items.length === 0) return null;
  const rows = element("div", "rows");
  let shown = 0;
  const extend = (limit) => {
    const added = items.slice(shown, shown + limit).map((item) => row(item));
    shown += added.length;
    rows.append(...added);
    if (shown === items.length) return added;
    const showMore = () => {
      more.remove();
      extend(10 * ROWS)[0].focus();
    };
    const more = button("row more", showMore, `Show more (${count(items.length - shown)} left)`);
    rows.append(more);
    return added;
  };
  extend(ROWS);
  return element("div", "list", element("h3", "", title, element("small", "", count(items.length))), rows);
}

function bars(title, items) {
  const sorted = largestFirst(items.filter((item) => item.bytes > 0));
  return list(title, sorted, (item) => {
    const row = element("div", "row bar", element("span", "", item.label));
    row.append(element("small", "", count(item.bytes)));
    row.style.setProperty("--part", `${(100 * item.bytes) / sorted[0].bytes}%`);
    return row;
  });
}

function needRow({ label, file }) {
  const name = element("span", "", label);
  if (!file) return element("div", "row", name);
  return button("row", () => select(file), name, element("small", "", file.origin.label));
}

function stepDetails(step) {
  const quote = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  const command = step.command.map((word) => quote(audit.words[word])).join(" ");
  const files = readsOf(step);
  const warning = "This step was not observed, so these files may be more or fewer than it read.";
  return [
    command && element("details", "", element("summary", "", "Command"), code(command)),
    !step.observed && element("p", "note", warning),
    list(
      "Files read",
      files.filter((file) => !file.isTool),
    ),
    list(
      "Tools",
      files.filter((file) => file.isTool),
    ),
  ];
}

const describe = {
  output: (output) => [
    facts({
      Path: code(output.path),
      "SHA-256": code(output.digest),
      Size: exactSize(output.size),
      "In the map": exactSize(output.bytes),
      "Made by": link(audit.steps[0]),
      Built: `${output.built}, by Tenon ${output.tenon}`,
    }),
    ...output.notes.map((note) => element("p", "note", note)),
    list(
      "Steps that were not observed",
      audit.steps.filter((step) => !step.observed),
    ),
    list("Origins", largestFirst(audit.origins)),
    list("Needed at run time", audit.needs, needRow),
    bars("Bytes by section", audit.sections),
  ],
  origin: (origin) => [
    facts({
      Size: origin.bytes && exactSize(origin.bytes),
      Version: origin.version,
      Licence: origin.license,
      Path: code(origin.path),
      Git: code(origin.git),
      Commit: code(origin.commit),
      URL: code(origin.url),
      [origin.kind === "toolchain" ? "Identity" : "SHA-256"]: code(origin.digest),
      Through: origin.chain.length > 1 && origin.chain.join(" → "),
    }),
    list("Patches", origin.patches, (patch) => element("div", "row", element("span", "", patch))),
    list("Objects", largestFirst(origin.objects)),
    list("Files", origin.files),
  ],
  object: (object) => [
    facts({
      Origin: link(object.origin),
      Size: object.taken ? exactSize(object.bytes) : "none: the link did not take it",
      [object.member ? "Archive" : "Path"]: code(object.path),
      Member: code(object.member),
      "SHA-256": code(object.digest),
      "Made by": object.prebuilt ? "someone else: it came prebuilt" : link(object.maker),
    }),
    object.note && element("p", "note", object.note),
    bars(
      "Bytes by section",
      object.shares.map(([i, bytes]) => ({ label: audit.sections[i].label, bytes })),
    ),
    ...(object.maker ? stepDetails(object.maker) : []),
  ],
  file: (file) => {
    const readers = new Set(audit.steps.filter((step) => didRead(step, file)));
    const objects = audit.objects.filter((object) => readers.has(object.maker));
    const members = audit.objects.filter((it) => it.taken && it.member && it.path === file.label);
    for (const object of objects) readers.delete(object.maker);
    return [
      facts({ Origin: link(file.origin), "SHA-256": code(file.digest), "Made by": link(file.maker) }),
      list("Members taken", largestFirst(members)),
      list("Read for objects", largestFirst(objects)),
      list("Read by steps", [...readers]),
    ];
  },
  step: (step) => [facts({ Outcome: step.outcome }), ...stepDetails(step)],
  linker: (linker) => [
    facts({ Size: exactSize(linker.bytes) }),
    bars(
      "Made or merged by the linker",
      audit.sections.map((it) => ({ ...it, bytes: it.linker })),
    ),
    bars(
      "Padding",
      audit.sections.map((it) => ({ ...it, bytes: it.padding })),
    ),
  ],
};

function drawDetails() {
  const item = state.selected;
  const kind = item.type === "step" ? `${item.kind} step` : (item.kind ?? item.type);
  const title = element("h2", "", element("small", "", kind), item.label);
  byId("details").replaceChildren(title, ...describe[item.type](item).filter(Boolean));
  byId("details").scrollTop = 0;
}

// The map.

// `trail` leads from the output to the group that fills the map. `matches` is null without a search.
const state = { trail: [audit.output], selected: audit.output, matches: null };

// The group's children, the smallest of them gathered in a group of their own, each with its box.
function layOut(group, width, height) {
  let items = group.children;
  const fills = group === state.trail.at(-1);
  const least = ((fills ? SMALLEST_TILE_UP_CLOSE : SMALLEST_TILE) * group.bytes) / (width * height);
  let kept = Math.min(items.filter((item) => item.bytes >= least).length, MOST_TILES);
  // The group that fills the map must show some, or the rest could never be reached.
  if (fills && kept === 0) kept = Math.min(Math.ceil(items.length / 2), MOST_TILES);
  if (items.length - kept > 1) {
    const children = items.slice(kept);
    const origin = group.type === "origin" ? group : group.origin;
    const label = `${count(children.length)} ${kept ? "smaller" : "small"}`;
    const rest = { type: "rest", label, children, origin, bytes: sum(children) };
    items = largestFirst([...items.slice(0, kept), rest]);
  }
  const boxes = treemap(
    items.map((item) => item.bytes),
    { x: 0, y: 0, width, height },
  );
  return items.map((item, index) => [item, boxes[index]]);
}

function place(node, box) {
  const sides = { left: box.x, top: box.y, width: box.width, height: box.height };
  for (const [key, value] of Object.entries(sides)) node.style[key] = `${value}px`;
  return node;
}

function isMatch(item) {
  return state.matches.has(item) || state.matches.has(item.origin) || Boolean(item.children?.some(isMatch));
}

const tiles = new Map(); // from elements to what they show

function tile(item, box, trail) {
  const open = () =>
    item.type === "rest" ? show([...trail, item], item.origin ?? audit.output) : select(item);
  const node = place(tinted(button(`tile ${item.type}`, open), item), box);
  node.title = plain(`${item.label}, ${size(item.bytes)}`);
  node.setAttribute("aria-label", node.title);
  node.tabIndex = -1;
  if (box.width > 44 && box.height > 20) {
    node.append(element("span", "", item.type === "object" ? item.label.split("/").at(-1) : item.label));
    if (box.height > 38 && box.width > 66) node.append(element("small", "", size(item.bytes)));
  }
  tiles.set(node, item);
  return node;
}

// An origin with its objects in it. Its name lies over them, so that all areas stay in proportion.
function frame(origin, box) {
  if (box.width < 60 || box.height < 44) return tile(origin, box, state.trail);
  const trail = [...state.trail, origin];
  const node = place(tinted(element("div", "frame"), origin), box);
  const name = button("name", () => select(origin), origin.label);
  if (box.width > 150) name.append(element("small", "", size(origin.bytes)));
  name.tabIndex = -1;
  node.append(name);
  for (const [item, inner] of layOut(origin, box.width, box.height)) {
    const child = node.appendChild(tile(item, inner, trail));
    if (inner.y >= 22) continue;
    if (inner.y + inner.height < 60) child.children[1]?.remove();
    if (inner.y + inner.height < 44) child.replaceChildren();
    child.firstChild?.style.setProperty("margin-top", `${23 - inner.y}px`);
  }
  return node;
}

function drawMap() {
  const map = byId("map");
  const group = state.trail.at(-1);
  tiles.clear();
  const parts = layOut(group, map.clientWidth || 1, map.clientHeight || 1).map(([item, box]) =>
    item.type === "origin" ? frame(item, box) : tile(item, box, state.trail),
  );
  map.replaceChildren(...(parts.length ? parts : [element("p", "empty", "No sizes are known.")]));
  const crumb = (item, i) => button("link", () => climb(i + 1), item.label);
  byId("trail").replaceChildren(...state.trail.map(crumb), element("small", "", size(group.bytes)));
  markTiles();
}

function markTiles() {
  const all = [...tiles.keys()];
  const current = all.find((node) => tiles.get(node) === state.selected);
  for (const [node, item] of tiles) {
    node.classList.toggle("dim", state.matches !== null && !isMatch(item));
    node.classList.toggle("selected", node === current);
  }
  // The map is one stop for the Tab key; the arrows move within it.
  const stops = byId("map").querySelectorAll("button");
  for (const node of stops) node.tabIndex = node === (current ?? stops[0]) ? 0 : -1;
}

// Moving about.

function show(trail, selected) {
  const focused = document.activeElement;
  const home = focused.closest("#sizes, #details");
  const moves = trail.length !== state.trail.length || trail.at(-1) !== state.trail.at(-1);
  Object.assign(state, { trail, selected });
  if (moves) drawMap();
  else markTiles();
  drawDetails();
  // What had the keyboard may have been drawn anew.
  if (home && !focused.isConnected) (home.querySelector("#map [tabindex='0']") ?? home).focus();
}

function select(item) {
  const isInSight = item.type !== "origin" && [...tiles.values()].includes(item);
  const origin = { origin: item, object: item.origin }[item.type];
  if (!origin || isInSight) show(state.trail, item);
  else show(origin.bytes ? [audit.output, origin] : [audit.output], item);
}

function climb(depth) {
  const trail = state.trail.slice(0, Math.max(depth, 1));
  show(
    trail,
    trail.findLast((item) => item.type !== "rest"),
  );
}

function search() {
  const query = byId("search").value.trim().toLowerCase();
  const words = query.split(/\s+/);
  const matches = (item) => {
    item.text ??= plain(`${item.label} ${item.path ?? ""} ${item.license ?? ""}`).toLowerCase();
    const isDigest = (word) =>
      word.length >= 7 && [item.digest, item.commit].some((it) => it?.startsWith(word));
    return words.every((word) => item.text.includes(word) || isDigest(word));
  };
  const found = [audit.origins, audit.objects, audit.files].map((items) =>
    query ? items.filter(matches) : [],
  );
  const lists = [list("Origins", found[0]), list("Objects", largestFirst(found[1])), list("Files", found[2])];
  const shown = lists.filter(Boolean);
  byId("results").replaceChildren(...(shown.length ? shown : [element("p", "empty", "Nothing matches.")]));
  byId("results").hidden = !query;
  state.matches = query ? new Set(found.flat()) : null;
  markTiles();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const input = byId("search");
  const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
  const region = event.target.closest("#map, #results, #details");
  const first = byId("results").hidden ? null : byId("results").querySelector("button");
  if (event.key === "Escape" && input.value) {
    input.value = "";
    search();
  } else if (event.key === "Escape") {
    const group = state.trail.at(-1);
    climb(state.trail.length - (state.selected === group || group.type === "rest" ? 1 : 0));
  } else if (event.target === input) {
    if (event.key !== "ArrowDown" && event.key !== "Enter") return;
    first?.focus();
    if (event.key === "Enter") first?.click();
  } else if (event.key === "/") {
    input.select();
  } else if (step && region) {
    const stops = [...region.querySelectorAll("button")];
    stops[stops.indexOf(event.target) + step]?.focus();
  } else {
    return;
  }
  event.preventDefault();
}

function start() {
  const { output } = audit;
  const taken = audit.objects.filter((object) => object.taken).length;
  const summary = [output.target, output.profile, size(output.size), counted(taken, "object")];
  document.title = plain(`${output.name}: Tenon audit`);
  byId("name").textContent = plain(output.name);
  byId("summary").textContent = plain([...summary, counted(audit.files.length, "file")].join(" · "));
  byId("search").addEventListener("input", search);
  document.addEventListener("keydown", onKey);
  drawDetails();
  new ResizeObserver(drawMap).observe(byId("map"));
}

start();
