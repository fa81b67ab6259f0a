// Starts the real binary and a real Chromium whose microphone is a WAV file.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

import { chromium } from "playwright-core";

const ROOT = resolve(import.meta.dirname, "../..");
const BINARY = resolve(ROOT, process.env.CARGO_TARGET_DIR || "target", "release/kibitz");

/** The `kibitz` command with a data folder of its own. */
export class Kibitz {
  static async create() {
    return Object.assign(new Kibitz(), { folder: await mkdtemp(join(tmpdir(), "kibitz-browser-")) });
  }

  get #env() {
    return { ...process.env, KIBITZ_HOME: join(this.folder, "home"), KIBITZ_TOKEN: undefined, KIBITZ_BRAVE_KEY: undefined };
  }

  /** Resolves to what it printed. */
  async run(...args) {
    return (await promisify(execFile)(BINARY, args, { env: this.#env })).stdout;
  }

  /** Resolves to the address that it printed. */
  async serve(options = ["--library", join(ROOT, "tests/fixtures/library")]) {
    const args = ["serve", "--port", "0", ...options];
    this.server = spawn(BINARY, args, { env: this.#env, stdio: ["ignore", "pipe", "inherit"] });
    this.exited = once(this.server, "exit");
    for await (const line of createInterface({ input: this.server.stdout })) {
      const address = line.match(/http:\S+/);
      if (address) return address[0];
    }
    assert.fail("kibitz serve ended without printing an address");
  }

  async stop() {
    this.server?.kill("SIGINT");
    return (await this.exited)?.[0];
  }

  async remove() {
    await this.stop();
    await rm(this.folder, { recursive: true, force: true });
  }
}

/** The file plays once, from the moment that a page opens the microphone. */
export function launchChromium(microphoneFile) {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM || onPath.find(existsSync);
  assert.ok(executablePath, "Chromium is missing; put it on PATH or name it in CHROMIUM");
  return chromium.launch({
    executablePath,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--use-fake-ui-for-media-stream",
      "--use-fake-device-for-media-stream",
      `--use-file-for-fake-audio-capture=${microphoneFile}%noloop`,
    ],
  });
}
