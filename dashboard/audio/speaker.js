import { FULL_SCALE, SPEECH_RATE } from "../protocol.js";

/** Head start for the first frame of a speech, so that a late second one leaves no gap. */
const LEAD_SECONDS = 0.05;
/** The server sends at most 0.2 s ahead. More than this means that playback has stalled. */
const MAX_QUEUED_SECONDS = 5;

/** Plays PCM frames back to back. */
export class Speaker {
  /** @type {AudioContext | undefined} */
  #context;
  /** @type {Set<AudioBufferSourceNode>} */
  #queued = new Set();
  /** The context's sample at which the queued sound ends. */
  #end = 0;

  /** Call from a click or a key press: browsers start audio only then. */
  unlock() {
    // At the speech's own rate, frames join on whole samples. Resampling each one alone would click at the seams.
    this.#context ??= new AudioContext({ sampleRate: SPEECH_RATE });
    this.#context.resume();
  }

  /** @param {Int16Array} samples */
  play(samples) {
    const context = this.#context;
    if (context?.state !== "running" || samples.length === 0) return;
    const ahead = this.#end / SPEECH_RATE - context.currentTime;
    if (ahead > MAX_QUEUED_SECONDS) return;
    if (ahead <= 0) this.#end = Math.ceil((context.currentTime + LEAD_SECONDS) * SPEECH_RATE);

    const buffer = context.createBuffer(1, samples.length, SPEECH_RATE);
    buffer.getChannelData(0).set(Float32Array.from(samples, (sample) => sample / FULL_SCALE));
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    source.onended = () => this.#queued.delete(source);
    source.start(this.#end / SPEECH_RATE);
    this.#queued.add(source);
    this.#end += samples.length;
  }

  /** Drops the sound that has not been played yet. */
  silence() {
    for (const source of this.#queued) source.stop();
    this.#queued.clear();
    this.#end = 0;
  }
}
