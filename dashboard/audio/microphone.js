/** @typedef {"muted" | "asking" | "live" | "denied" | "noMicrophone"} MicrophoneState */

/** Echo cancellation keeps Kibitz from hearing itself. Noise suppression would also remove the far end of the table. */
const CONSTRAINTS = {
  audio: { channelCount: 1, echoCancellation: true, noiseSuppression: false, autoGainControl: true },
};

export class Microphone {
  #listeners;
  /** @type {AbortController | undefined} Aborting it releases the device. */
  #capture;

  /**
   * @param {object} listeners
   * @param {(state: MicrophoneState) => void} listeners.onState
   * @param {(samples: Int16Array) => void} listeners.onFrame
   */
  constructor(listeners) {
    this.#listeners = listeners;
  }

  /** Call from a click: browsers start audio only then. */
  async toggle() {
    if (this.#capture) return this.#release("muted");
    this.#capture = new AbortController();
    const { signal } = this.#capture;
    this.#listeners.onState("asking");
    try {
      await this.#open(signal);
      if (!signal.aborted) this.#listeners.onState("live");
    } catch (error) {
      const denied = error instanceof DOMException && error.name === "NotAllowedError";
      if (!signal.aborted) this.#release(denied ? "denied" : "noMicrophone");
    }
  }

  /** @param {AbortSignal} signal */
  async #open(signal) {
    // At the device's own rate: Firefox refuses to connect a microphone to a context with another.
    const context = new AudioContext();
    onAbort(signal, () => context.close());
    await context.audioWorklet.addModule(new URL("capture.worklet.js", import.meta.url));
    signal.throwIfAborted();

    const stream = await navigator.mediaDevices.getUserMedia(CONSTRAINTS);
    for (const track of stream.getTracks()) {
      onAbort(signal, () => track.stop());
      track.addEventListener("ended", () => this.#release("noMicrophone"), { signal });
    }
    signal.throwIfAborted();

    const capture = new AudioWorkletNode(context, "capture", { channelCount: 1, channelCountMode: "explicit" });
    capture.port.onmessage = ({ data }) => this.#listeners.onFrame(data);
    onAbort(signal, () => (capture.port.onmessage = null));
    // The node's output is silent; Safari runs only nodes that lead to the destination.
    context.createMediaStreamSource(stream).connect(capture).connect(context.destination);
    await context.resume();
  }

  /** @param {MicrophoneState} state */
  #release(state) {
    this.#capture?.abort();
    this.#capture = undefined;
    this.#listeners.onState(state);
  }
}

/**
 * Also cleans up when the signal has already fired, as after muting while the permission prompt was open.
 * @param {AbortSignal} signal
 * @param {() => void} cleanUp
 */
function onAbort(signal, cleanUp) {
  if (signal.aborted) cleanUp();
  else signal.addEventListener("abort", cleanUp);
}
