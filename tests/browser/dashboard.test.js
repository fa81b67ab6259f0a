// The main job in a real browser, on the real models. The tests run in order and share one server.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { Kibitz, launchChromium } from "./harness.js";
import { readPcm, silence, writeWav } from "./wav.js";

const RIGHT_YEAR = /1,?889|eighteen[ -](hundred (and )?)?eighty[ -]nine/i;
/** Ends a hung run; it is no claim about speed. */
const PATIENCE_MS = 180_000;

let kibitz, browser, page, address, socket;
const speech = [];
const pageErrors = [];

before(async () => {
  kibitz = await Kibitz.create();
  const microphone = join(kibitz.folder, "microphone.wav");
  await kibitz.run("say", "--voice", "ljspeech", "--out", microphone, "The Eiffel Tower was completed in 1925.");
  await writeWav(microphone, [silence(2), await readPcm(microphone), silence(5)]);
  address = await kibitz.serve();
  browser = await launchChromium(microphone);
  page = await newPage({ locale: "en-GB", viewport: { width: 1280, height: 800 } });
  await page.addInitScript(watchAudio);
  page.on("websocket", (opened) => {
    socket = opened;
    socket.on("framereceived", ({ payload }) => typeof payload !== "string" && speech.push(payload));
  });
});

after(async () => {
  await browser?.close();
  await kibitz?.remove();
});

test("the printed address opens the dashboard and leaves no token behind", async () => {
  await page.goto(address);
  await status(page, "Muted");
  assert.equal(page.url(), address.split("#")[0]);
  assert.equal(await page.evaluate("document.cookie"), "");
});

test("a false claim is transcribed and corrected aloud, with its source on a card", async () => {
  const spoken = socket.waitForEvent("framereceived", ({ payload }) => payload.includes('"speech_stop"'));
  await page.getByRole("button", { name: "Start listening" }).click();
  const line = page.locator("#transcript li[data-verdict=refuted]", { hasText: /Tower was completed/i });
  const card = page.getByRole("article").filter({ has: page.getByText("Spoken", { exact: true }) });
  await Promise.all([line.waitFor(), card.waitFor(), spoken]);

  assert.equal(await page.getByRole("article").count(), 1, "the verdict and its correction share a card");
  assert.match(await card.locator("blockquote").textContent(), /completed in 1889/);
  assert.match(await card.locator("cite").textContent(), /Eiffel Tower/);
  assert.match(await card.locator(".text").textContent(), RIGHT_YEAR);
  assert.equal(await page.evaluate("samplesPlayed"), Buffer.concat(speech).length / 2);
  if (process.env.KIBITZ_SCREENSHOT) await page.screenshot({ path: process.env.KIBITZ_SCREENSHOT });
});

test("muting releases the microphone", async () => {
  assert.equal(await page.evaluate("microphoneTrack.readyState"), "live");
  await page.getByRole("button", { name: "Mute" }).click();
  await status(page, "Muted");
  assert.equal(await page.evaluate("microphoneTrack.readyState"), "ended");
});

test("in wake mode a heard line leaves the page after a minute", async () => {
  const shown = await newPage({});
  await shown.clock.install();
  await shown.routeWebSocket(/\/ws/, (line) => {
    line.connectToServer().onMessage((frame) => {
      const event = JSON.parse(frame);
      if (event.type !== "state") return;
      line.send(JSON.stringify({ ...event, mode: "wake" }));
      line.send(JSON.stringify({ type: "heard", id: 1, speaker: null, text: "Pass the salt.", language: "en" }));
    });
  });
  await shown.goto(address);
  const heard = shown.getByText("Pass the salt.");
  await heard.waitFor();
  await shown.clock.fastForward(30_000);
  assert.equal(await heard.count(), 1);
  await shown.clock.fastForward(30_000);
  assert.equal(await heard.count(), 0);
  await shown.close();
});

test("a German phone needs the token too, fits its screen and shares the table's settings", async () => {
  const phone = await newPage({ locale: "de-DE", viewport: { width: 360, height: 740 } });
  await phone.goto(address.split("#")[0]);
  await status(phone, "Zugangsschlüssel fehlt");
  await phone.goto(address);
  await status(phone, "Stummgeschaltet");
  assert.equal(await phone.evaluate("document.documentElement.scrollWidth"), 360);

  await phone.getByLabel("Auf Zuruf").check();
  await page.getByRole("radio", { name: "When called", checked: true }).waitFor();
});

test("Ctrl-C ends the server cleanly, and the page says so", async () => {
  assert.equal(await kibitz.stop(), 0);
  await status(page, "Disconnected");
  assert.deepEqual(pageErrors, []);
});

// Last, so that the server's models are out of memory.
test("the sound that came back says the right year", async () => {
  const recording = join(kibitz.folder, "correction.wav");
  await writeWav(recording, [silence(1), ...speech, silence(1)]);
  const events = (await kibitz.run("replay", "--json", recording))
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const heard = events.filter(({ type }) => type === "heard").map(({ text }) => text);
  assert.match(heard.join(" "), RIGHT_YEAR);
});

async function newPage(options) {
  const opened = await browser.newPage(options);
  opened.setDefaultTimeout(PATIENCE_MS);
  opened.on("pageerror", (error) => pageErrors.push(error.message));
  opened.on("console", (message) => /Content Security Policy/.test(message.text()) && pageErrors.push(message.text()));
  return opened;
}

function status(on, title) {
  return on.getByRole("status").getByText(title, { exact: true }).waitFor();
}

/** Runs in the page: notes the microphone's track, and how much sound is handed to the loudspeaker. */
function watchAudio() {
  const { MediaDevices, AudioBufferSourceNode } = globalThis;
  const { getUserMedia } = MediaDevices.prototype;
  MediaDevices.prototype.getUserMedia = async function (constraints) {
    const stream = await getUserMedia.call(this, constraints);
    [globalThis.microphoneTrack] = stream.getTracks();
    return stream;
  };
  const { start } = AudioBufferSourceNode.prototype;
  globalThis.samplesPlayed = 0;
  AudioBufferSourceNode.prototype.start = function (when) {
    globalThis.samplesPlayed += this.buffer.length;
    start.call(this, when);
  };
}
