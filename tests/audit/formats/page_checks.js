// Usage: page_checks.js CHROMIUM PAGE CHECK [ARGUMENT...]
// Opens the page from its file and runs one of `checks`. An error, a dialog or a request also fails it.
const assert = require("node:assert/strict");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const texts = (page, selector) => page.locator(selector).allTextContents();
const details = (page) => page.locator("#details").textContent();
const trail = (page) => texts(page, "#trail button");
const tile = (page, label) => page.locator(`.tile[title^="${label}, "]`);

async function area(locator) {
  const { width, height } = await locator.boundingBox();
  return width * height;
}

function near(value, wanted, tolerance) {
  assert(Math.abs(value / wanted - 1) < tolerance, `${value} is not near ${wanted}`);
}

function has(text, ...parts) {
  for (const part of parts) assert(text.includes(part), `no ${part} in ${text}`);
}

async function find(page, query) {
  await page.fill("#search", query);
  return texts(page, "#results .row span");
}

async function assertTilesFillTheMap(page) {
  const sum = await page.$$eval(".tile", (tiles) =>
    tiles.map((it) => it.getBoundingClientRect()).reduce((total, box) => total + box.width * box.height, 0),
  );
  near(sum, await area(page.locator("#map")), 0.01);
}

async function assertNoForeignElements(page) {
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.locator("script").count(), 2);
}

const checks = {
  // These sources hold 60, 30, 20 and 10 thousand bytes, and a few hundred of debug data.
  async map(page) {
    const large = await area(tile(page, "large.c"));
    near(large / (await area(tile(page, "half.c"))), 2, 0.03);
    near(large / (await area(page.locator('.tile[title*="util.c, "]'))), 3, 0.04);
    near(large / (await area(page.locator('.tile[title*="fast.c, "]'))), 6, 0.08);
    await assertTilesFillTheMap(page);

    await page.click(".frame .name");
    assert.deepEqual(await trail(page), ["app", "app"]);
    assert.equal(await page.locator('.tile[title*="util.c, "]').count(), 0);
    assert((await area(tile(page, "large.c"))) > large);
    has(await details(page), "MIT OR Apache-2.0");
    await assertTilesFillTheMap(page);

    await page.click("#trail button");
    has(await details(page), "Needed at run time", "libc.so.6");
    await page.setViewportSize({ width: 500, height: 800 });
    await page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
    );
    await assertTilesFillTheMap(page);

    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await page.emulateMedia({ colorScheme: "dark" });
    assert.notEqual(await background(), light);
  },

  async search(page, memberDigest, commit) {
    await tile(page, "large.c").click();
    has(await details(page), ".rodata60,000", "Files read", "large.c");

    assert.equal((await find(page, "HALF.c"))[0], "half.c");
    assert.deepEqual(await texts(page, ".tile:not(.dim) span"), ["half.c"]);
    assert.deepEqual(await find(page, "no such thing"), []);
    assert.deepEqual(await find(page, commit.slice(0, 10)), ["util"]);

    assert.deepEqual(await find(page, "libold kept"), ["libold.a(kept.o)"]);
    await page.click("#results .row");
    has(await details(page), memberDigest, "prebuilt");

    assert.deepEqual(await find(page, "inline.h"), ["../inline/include/inline.h"]);
    await page.click("#results .row");
    assert.deepEqual(await texts(page, "#details .row span"), ["main.c"]);
    await page.click("#details .row");
    has(await details(page), "../inline/include/inline.h");

    await find(page, "");
    assert.equal(await page.locator(".dim").count(), 0);
  },

  async names(page) {
    for (const name of ["<img src=x onerror=alert(1)>.c", "</script><script>alert(2)'&amp;\\u{1b}.c"]) {
      assert.equal((await find(page, name))[0], `odd/${name}`);
      await page.click("#results .row");
      has(await page.textContent("#details h2"), name);
      await assertNoForeignElements(page);
    }
  },

  async hostile(page) {
    const text =
      "</script><!--<script><img src=x onerror=alert(1)>\"'\\{data}%zz#?@ \\u{0}\\u{1b}\\u{a}\\u{202e}\ufffd\ufffd";
    assert.equal(await page.textContent("h1"), text);
    assert.deepEqual(await texts(page, ".note"), [text]);
    has(await details(page), "Steps that were not observed");
    await page.click("#details .row");
    has(await details(page), "This step was not observed");

    // Four origins, four objects and a file.
    assert.equal((await find(page, "onerror")).length, 9);
    for (const row of await page.locator("#results .row").all()) {
      await row.dispatchEvent("click");
      has(await details(page), text);
    }
    await assertNoForeignElements(page);
  },

  async many(page) {
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await assertTilesFillTheMap(page);
    await page.click(".tile.rest");
    await page.click(".tile.object");
    has(await details(page), "149 B", "shared.h");
    await assertTilesFillTheMap(page);
    assert((await page.locator("*").count()) < 5000);
    await press("Escape", "Escape");
    assert.deepEqual(await trail(page), ["app"]);

    await press("/");
    await page.keyboard.type("unit9999.");
    await press("Enter");
    has(await details(page), "unit9999.c.o");
    await press("Escape");
    assert(await page.locator("#results").isHidden());

    // From the search field, past the two links of the trail and into the map.
    await press("/", "Tab", "Tab", "Tab", "ArrowRight", "ArrowRight", "Enter");
    const [label] = (await page.getAttribute(".tile.selected:focus", "title")).split(",");
    has(await details(page), `${label}.o`);

    await find(page, "shared.h");
    await press("Enter");
    has(await details(page), "Read for objects10,000");
    await page.click("#details .more");
    assert.equal(await page.locator("#details .row:not(.more)").count(), 550);
  },

  async policy(page) {
    assert.equal(await page.evaluate(() => document.body.id), "");
    assert(faults.some((fault) => fault.includes("Content Security Policy")));
    faults.length = 0;
  },
};

const faults = [];

async function main([executablePath, file, check, ...rest]) {
  const url = pathToFileURL(file).href;
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    page.on("pageerror", (error) => faults.push(`error: ${error.stack}`));
    page.on("console", (message) => faults.push(`console: ${message.text()}`));
    page.on("request", (request) => request.url() === url || faults.push(`request: ${request.url()}`));
    page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
    await page.goto(url);
    await page.waitForSelector(".tile");
    await checks[check](page, ...rest);
    assert.deepEqual(faults, []);
  } finally {
    for (const fault of faults) console.error(fault);
    await browser.close();
  }
}

main(process.argv.slice(2));
