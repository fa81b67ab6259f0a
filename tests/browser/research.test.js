// Research in a real browser, against a stand-in wiki on loopback. The tests run in order and share one server.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile, stat, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { Kibitz, launchChromium } from "./harness.js";

/** Ends a hung run; it is no claim about speed. */
const PATIENCE_MS = 180_000;
const TITLE = "Suez Canal <img src=x>";
const KEY = "a-key-that-stays-on-the-server";

let kibitz, browser, page, address, wiki, wikiAddress;
let refusal = 0;
const searches = [];
const frames = [];
const pageErrors = [];

before(async () => {
  wiki = createServer(answerAsWiki).listen(0, "127.0.0.1");
  await once(wiki, "listening");
  wikiAddress = `http://127.0.0.1:${wiki.address().port}`;
  kibitz = await Kibitz.create();
  browser = await launchChromium("");
  page = await open(await serve(), "en-GB");
});

after(async () => {
  await browser?.close();
  await kibitz?.remove();
  wiki?.close();
});

test("nothing is sent until the first-start question has had a yes", async () => {
  await page.getByText("May Kibitz look things up on the web?").waitFor();
  await screenshot("question");
  await ask("When did the Suez Canal open?");
  await page.getByText("No source: this is the language model's own knowledge").waitFor();
  assert.deepEqual(searches, []);
  await page.getByRole("button", { name: "Yes, look things up" }).click();
  await page.getByText("On: Wikipedia.").waitFor();
  assert.equal(await page.locator("#consent").isVisible(), false);
});

test("a researched answer has its link and date, and its queries are listed", async () => {
  await ask("When did the Suez Canal open?");
  const card = page.getByRole("article").filter({ has: page.locator("blockquote", { hasText: "1869" }) });
  const link = card.getByRole("link", { name: TITLE });
  assert.equal(await link.getAttribute("href"), `${wikiAddress}/wiki/Suez_Canal`);
  assert.equal(await link.getAttribute("rel"), "noopener noreferrer");
  assert.match(await card.locator("figcaption").textContent(), /Mar 1, 2024/);
  assert.deepEqual(await page.locator("#queries .terms").allTextContents(), searches);
});

test("a source's trouble is named with its fix, and a later page in German has it and the queries too", async () => {
  refusal = 403;
  await ask("How long is the Panama Canal?");
  await page.getByText(/Wikipedia: access was refused; check/).waitFor();
  const german = await open(address, "de-DE");
  await german.getByText(/Wikipedia: der Zugriff wurde verweigert; prüfe/).waitFor();
  assert.equal(await german.locator("#queries .terms").last().textContent(), "Suez Canal");
  await german.close();
});

test("the library is watched, and a file that cannot be read is named", async () => {
  await writeFile(join(kibitz.folder, "home/library/notes.md"), "The ferry leaves at noon.");
  await writeFile(join(kibitz.folder, "home/library/broken.pdf"), "This is no PDF.");
  await page.locator("#unreadable").getByText("broken.pdf").waitFor();
  await page.locator("#summary", { hasText: /1 document$/ }).waitFor();
  await page.getByText("Sources", { exact: true }).click();
  await screenshot("research");
});

// Web research goes off first, so that the key is never used.
test("the answer and the sources outlast a restart, and a key never comes back", async () => {
  await page.getByRole("checkbox", { name: "Look things up on the web" }).uncheck();
  await page.getByText("Off. No query is sent.").waitFor();
  await page.getByLabel("Your e-mail address").fill("owner@example.org");
  await page.getByLabel("Brave Search key").fill(KEY);
  await page.getByRole("button", { name: "Save" }).click();
  await page.getByRole("button", { name: "Remove the key" }).waitFor();
  const saved = join(kibitz.folder, "home/research.json");
  assert.ok((await readFile(saved, "utf8")).includes(KEY));
  if (process.platform !== "win32") assert.equal((await stat(saved)).mode & 0o077, 0);

  await page.close();
  await kibitz.stop();
  page = await open(await serve(), "en-GB");
  await page.getByText("Off. No query is sent.").waitFor();
  assert.equal(await page.locator("#consent").isVisible(), false);
  assert.equal(await page.getByLabel("Your e-mail address").inputValue(), "owner@example.org");
  assert.ok(frames.every((frame) => !frame.includes(KEY)));
  assert.deepEqual(pageErrors, []);
});

async function serve() {
  return (address = await kibitz.serve(["--wikipedia", `${wikiAddress}/w/api.php`]));
}

async function open(link, locale) {
  const opened = await browser.newPage({ locale, viewport: { width: 1280, height: 800 } });
  opened.setDefaultTimeout(PATIENCE_MS);
  opened.on("pageerror", (error) => pageErrors.push(error.message));
  opened.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => frames.push(payload)));
  await opened.goto(link);
  return opened;
}

async function ask(question) {
  await page.getByLabel("Type a question").fill(question);
  await page.getByRole("button", { name: "Ask" }).click();
}

async function screenshot(name) {
  const path = process.env.KIBITZ_SCREENSHOT?.replace(/\.png$/, `-${name}.png`);
  if (path) await page.screenshot({ path, fullPage: true });
}

function answerAsWiki(request, response) {
  const terms = new URL(request.url, wikiAddress).searchParams.get("gsrsearch");
  if (terms) searches.push(terms);
  const article = {
    ns: 0,
    title: TITLE,
    fullurl: `${wikiAddress}/wiki/Suez_Canal`,
    extract: "The Suez Canal joins the Mediterranean to the Red Sea. The Suez Canal opened in 1869.",
    revisions: [{ timestamp: "2024-03-01T12:00:00Z" }],
  };
  response.writeHead(refusal || 200, { "content-type": "application/json" });
  response.end(JSON.stringify({ batchcomplete: true, query: { pages: [article] } }));
}
