import assert from "node:assert/strict";
import { test } from "node:test";

import { Resampler } from "../../dashboard/audio/resampler.js";
import { MICROPHONE_RATE } from "../../dashboard/protocol.js";

/** The filter starts on silence, so the first samples are not yet the tone. */
const SETTLED = 100;

function tone(hertz, rate) {
  return Float32Array.from({ length: rate }, (_, index) => Math.sin((2 * Math.PI * hertz * index) / rate));
}

/** One second of a tone, pushed in blocks as an AudioWorklet does. */
function resampledTone(hertz, rate) {
  const resampler = new Resampler(rate, MICROPHONE_RATE);
  const input = tone(hertz, rate);
  const output = [];
  for (let start = 0; start < rate; start += 128) output.push(...resampler.push(input.subarray(start, start + 128)));
  return output;
}

function peak(samples) {
  return Math.max(...samples.slice(SETTLED).map(Math.abs));
}

test("speech frequencies keep their pitch, level and phase at any device rate", () => {
  for (const rate of [8000, 16000, 44100, 48000, 96000]) {
    const [output, expected] = [resampledTone(3000, rate), tone(3000, MICROPHONE_RATE)];
    assert.ok(output.length > MICROPHONE_RATE - SETTLED && output.length <= MICROPHONE_RATE, `length at ${rate} Hz`);
    assert.ok(peak(output.map((sample, index) => sample - expected[index])) < 0.001, `shape at ${rate} Hz`);
  }
});

test("sound above 8 kHz is 60 dB down instead of folding into speech", () => {
  for (const rate of [44100, 48000]) {
    for (const hertz of [8200, 12000, 19000])
      assert.ok(peak(resampledTone(hertz, rate)) < 0.001, `${hertz} at ${rate} Hz`);
  }
});
