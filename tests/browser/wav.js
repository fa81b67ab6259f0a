// Mono 16-bit WAV files at the rate that Kibitz speaks.

import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";

import { SPEECH_RATE } from "../../dashboard/protocol.js";

export function silence(seconds) {
  return Buffer.alloc(2 * seconds * SPEECH_RATE);
}

export async function readPcm(path) {
  const file = await readFile(path);
  assert.equal(file.readUInt32LE(24), SPEECH_RATE);
  return file.subarray(file.indexOf("data") + 8);
}

export async function writeWav(path, chunks) {
  const pcm = Buffer.concat(chunks);
  const header = Buffer.alloc(44);
  header.write("RIFF");
  header.writeUInt32LE(36 + pcm.length, 4);
  header.write("WAVEfmt ", 8);
  header.writeUInt32LE(16, 16); // length of the format
  header.writeUInt16LE(1, 20); // PCM
  header.writeUInt16LE(1, 22); // channels
  header.writeUInt32LE(SPEECH_RATE, 24);
  header.writeUInt32LE(2 * SPEECH_RATE, 28); // bytes a second
  header.writeUInt16LE(2, 32); // bytes a sample
  header.writeUInt16LE(16, 34); // bits a sample
  header.write("data", 36);
  header.writeUInt32LE(pcm.length, 40);
  await writeFile(path, [header, pcm]);
}
