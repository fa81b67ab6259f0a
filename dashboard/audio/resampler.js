/** Zero crossings of the filter on each side: enough to keep aliases 60 dB down. */
const ZERO_CROSSINGS = 24;
/** Filter values stored for each input sample; those between are interpolated. */
const STEPS = 64;
/** The share of the lower rate's band that is kept. The rest is the filter's slope. */
const BANDWIDTH = 0.9;

/** Converts a stream between any two sample rates with a windowed-sinc low-pass filter. */
export class Resampler {
  #from;
  #to;
  /** Input samples that the filter reaches on each side. */
  #reach;
  #filter;
  #pending;
  /** Where in `#pending` the next output sample lies, times `#to`. Whole numbers do not drift. */
  #position;

  /**
   * @param {number} from input rate in Hz
   * @param {number} to output rate in Hz
   */
  constructor(from, to) {
    const cutoff = BANDWIDTH * Math.min(1, to / from);
    const reach = Math.ceil(ZERO_CROSSINGS / cutoff);
    this.#from = from;
    this.#to = to;
    this.#reach = reach;
    this.#filter = Float32Array.from({ length: reach * STEPS + 2 }, (_, step) => {
      const distance = step / STEPS;
      return cutoff * sinc(cutoff * distance) * blackman(distance / reach);
    });
    this.#pending = new Float32Array(reach);
    this.#position = reach * to;
  }

  /**
   * @param {Float32Array} samples
   * @returns {number[]} the output samples that these complete
   */
  push(samples) {
    const input = new Float32Array(this.#pending.length + samples.length);
    input.set(this.#pending);
    input.set(samples, this.#pending.length);

    const output = [];
    for (; this.#position < (input.length - this.#reach) * this.#to; this.#position += this.#from) {
      output.push(this.#sampleAt(input, this.#position / this.#to));
    }
    const spent = Math.floor(this.#position / this.#to) - this.#reach;
    this.#pending = input.subarray(spent);
    this.#position -= spent * this.#to;
    return output;
  }

  /**
   * @param {Float32Array} input
   * @param {number} centre
   */
  #sampleAt(input, centre) {
    let sum = 0;
    for (let index = Math.ceil(centre - this.#reach); index <= centre + this.#reach; index++) {
      const step = Math.abs(index - centre) * STEPS;
      const below = Math.floor(step);
      sum += input[index] * (this.#filter[below] + (step - below) * (this.#filter[below + 1] - this.#filter[below]));
    }
    return sum;
  }
}

/** @param {number} x */
function sinc(x) {
  return x === 0 ? 1 : Math.sin(Math.PI * x) / (Math.PI * x);
}

/** @param {number} x 0 at the window's centre, 1 at its edge */
function blackman(x) {
  return 0.42 + 0.5 * Math.cos(Math.PI * x) + 0.08 * Math.cos(2 * Math.PI * x);
}
