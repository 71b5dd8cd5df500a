import { randomUUID } from "node:crypto";
import { readFile, rename, rm, writeFile } from "node:fs/promises";
import * as v1 from "./generated/index.streamdisc.v1.js";

/** A numeric attribute's value. `null`, `undefined` and `NaN` are missing. */
export type Value = number | null | undefined;

/** The bin of a missing value. The k-th special value has bin `-2 - k`. */
export const MISSING = -1;

const FILE_FORMAT = 1;

export function toNumber(attribute: string, value: Value): number {
  if (typeof value === "number") return value;
  if (value == null) return NaN;
  throw new TypeError(`${attribute}: ${typeof value} ${value} is not a number`);
}

/** One attribute's bins, and how many values have fallen in each. */
class Attribute {
  readonly #cuts: Float64Array;
  readonly #special: Float64Array;
  readonly #representatives: number[];
  /** Missing values, then each bin. */
  readonly tally: Float64Array;

  constructor({ name, cuts, special, representatives }: v1.Bins) {
    const ordered = cuts.every((cut, i) => Number.isFinite(cut) && (i === 0 || cuts[i - 1] < cut));
    if (!ordered || representatives.length !== cuts.length + 1) {
      throw new RangeError(
        `${name} needs finite, increasing cuts and a representative for each bin`,
      );
    }
    // No value is above the last entry, so there is one entry for each bin.
    this.#cuts = Float64Array.from([...cuts, Infinity]);
    this.#special = Float64Array.from(special);
    this.#representatives = representatives;
    this.tally = new Float64Array(cuts.length + 2);
  }

  bin(value: number): number {
    for (let k = 0; k < this.#special.length; k++) {
      if (this.#special[k] === value) return -2 - k;
    }
    const bin = Number.isNaN(value) ? MISSING : this.#search(value);
    this.tally[bin + 1]++;
    return bin;
  }

  representative(value: number): number {
    const bin = this.bin(value);
    if (bin === MISSING) return NaN;
    return bin < 0 ? this.#special[-2 - bin] : this.#representatives[bin];
  }

  /** Binary search by arithmetic, as the processor would mispredict half of its branches. */
  #search(value: number): number {
    const cuts = this.#cuts;
    let bin = 0;
    for (let left = cuts.length; left > 1; left -= left >> 1) {
      bin += (left >> 1) & -Number(cuts[bin + (left >> 1) - 1] < value);
    }
    return bin;
  }
}

const UNLISTED = new Attribute(v1.Bins.create({ representatives: [0] }));

/** One version, ready to apply in process. Its cuts never change. */
export class Snapshot {
  readonly #attributes: Map<string, Attribute>;
  readonly #unbinned: Set<string>;

  constructor(readonly version: v1.Version) {
    this.#attributes = new Map(version.bins.map((bins) => [bins.name, new Attribute(bins)]));
    this.#unbinned = new Set(version.unbinned.map(({ name }) => name));
  }

  /** Read a version file, as any of the clients writes it. */
  static async load(path: string): Promise<Snapshot> {
    const file = v1.VersionFile.fromJSON(JSON.parse(await readFile(path, "utf8")));
    if (file.format !== FILE_FORMAT || !file.version) {
      throw new RangeError(`${path} is not a version file of format ${FILE_FORMAT}`);
    }
    return new Snapshot(file.version);
  }

  /** Write a version file. A reader sees the old file or the new one, never a part. */
  async save(path: string): Promise<void> {
    const file = v1.VersionFile.toJSON({ format: FILE_FORMAT, version: this.version });
    const text = JSON.stringify(file, (_, value) =>
      typeof value === "number" && !Number.isFinite(value) ? String(value) : value,
    );
    const partial = `${path}.${randomUUID()}`;
    try {
      await writeFile(partial, text, { flush: true });
      await rename(partial, path);
    } finally {
      await rm(partial, { force: true });
    }
  }

  /** The index of the value's bin. An attribute that the version lacks has one bin. */
  bin(attribute: string, value: Value): number {
    return this.#attribute(attribute).bin(toNumber(attribute, value));
  }

  /** `bin` for each of many values. */
  bins(attribute: string, values: ArrayLike<Value>): Int32Array {
    const found = this.#attribute(attribute);
    const bins = new Int32Array(values.length);
    for (let i = 0; i < bins.length; i++) bins[i] = found.bin(toNumber(attribute, values[i]));
    return bins;
  }

  /**
   * A number inside the value's bin that, unlike its index, outlasts a new cut.
   * NaN if missing, and the value itself if the stream does not bin the attribute.
   */
  representative(attribute: string, value: Value): number {
    const x = toNumber(attribute, value);
    return this.#unbinned.has(attribute) ? x : this.#attribute(attribute).representative(x);
  }

  /** @internal The values binned since the last call. */
  takeCounts(): v1.BinCounts[] {
    const used = [...this.#attributes].filter(([, { tally }]) => tally.some(Boolean));
    return used.map(([name, { tally }]) => {
      const [missing, ...counts] = tally;
      tally.fill(0);
      return { name, counts, missing };
    });
  }

  #attribute(name: string): Attribute {
    return this.#attributes.get(name) ?? UNLISTED;
  }
}
