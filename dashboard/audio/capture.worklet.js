// Runs on the audio thread: turns the device's samples into frames of 16 kHz, 16-bit PCM.

import { FULL_SCALE, MICROPHONE_RATE } from "../protocol.js";
import { Resampler } from "./resampler.js";

/** 32 ms, the step of the server's voice detector. */
const FRAME_SAMPLES = 512;

class Capture extends AudioWorkletProcessor {
  #resampler = new Resampler(sampleRate, MICROPHONE_RATE);
  #frame = new Int16Array(FRAME_SAMPLES);
  #filled = 0;

  /** @param {Float32Array[][]} inputs */
  process([[channel]]) {
    for (const sample of channel ? this.#resampler.push(channel) : []) {
      this.#frame[this.#filled++] = Math.max(-FULL_SCALE, Math.min(FULL_SCALE - 1, Math.round(sample * FULL_SCALE)));
      if (this.#filled === FRAME_SAMPLES) {
        this.port.postMessage(this.#frame);
        this.#filled = 0;
      }
    }
    return true;
  }
}

registerProcessor("capture", Capture);
