import * as v1 from "./generated/index.streamdisc.v1.js";
import { toNumber, type Value } from "./snapshot.js";

/** A class, or a value of a nominal attribute. A number must be an integer. */
export type Label = string | number | boolean;

/** Each attribute's values, in arrays or typed arrays of equal length. */
export type Columns<T = Value> = Record<string, ArrayLike<T>>;

/** Rows, held by column. `null`, `undefined` and a numeric attribute's `NaN` are missing. */
export interface Batch {
  numeric: Columns;
  nominal?: Columns<Label | null | undefined>;
  /** A row with no label feeds drift monitoring only. */
  labels?: ArrayLike<Label | null | undefined>;
  /** Repeat counts. Default: 1. */
  weights?: ArrayLike<number>;
}

/** About 1 MiB of doubles. */
const VALUES_PER_REQUEST = 2 ** 17;

/** The batch as one or more messages. All are checked before the first can be sent. */
export function split({ numeric, nominal = {}, labels, weights }: Batch): v1.Rows[] {
  const [numbers, categories] = [Object.entries(numeric), Object.entries(nominal)];
  const rows = commonLength([...numbers, ...categories, ["labels", labels], ["weights", weights]]);
  const step = Math.ceil(VALUES_PER_REQUEST / (numbers.length + categories.length + 1));

  return Array.from({ length: Math.max(1, Math.ceil(rows / step)) }, (_, part) => {
    const slice = <T>(all: ArrayLike<T> = []): T[] =>
      Array.prototype.slice.call(all, part * step, (part + 1) * step);
    const classes = encode("labels", slice(labels));
    const columns = [
      ...numbers.map(([name, all]) => ({
        name,
        values: Array.from(slice(all), (x) => toNumber(name, x)),
      })),
      ...categories.map(([name, all]) => ({ name, ...encode(name, slice(all)) })),
    ];
    return {
      columns: columns.map((column) => ({ ...v1.Column.create(), ...column })),
      classes: classes.levels,
      labels: classes.codes,
      weights: Array.from(slice(weights), checkWeight),
    };
  });
}

function commonLength(columns: [string, ArrayLike<unknown> | undefined][]): number {
  let rows: number | undefined;
  for (const [name, column] of columns) {
    if (column === undefined) continue;
    if (typeof column !== "object" || column?.length === undefined) {
      throw new TypeError(`${name} must be an array, with a value for each row`);
    }
    rows ??= column.length;
    if (column.length !== rows)
      throw new RangeError(`${name} has ${column.length} rows, not ${rows}`);
  }
  return rows ?? 0;
}

function checkWeight(weight: number): number {
  if (Number.isFinite(weight) && weight >= 0) return weight;
  throw new RangeError(`a weight must be finite and not negative, not ${weight}`);
}

/** The distinct labels, and each row's position among them. */
function encode(name: string, labels: (Label | null | undefined)[]) {
  const positions = new Map<Label, number>();
  const codes = Array.from(labels, (label) => {
    if (label == null) return -1;
    if (!positions.has(label)) positions.set(label, positions.size);
    return positions.get(label)!;
  });
  const levels = Array.from(positions.keys(), (label): v1.Label => {
    if (typeof label === "string") return { text: label };
    if (typeof label === "boolean") return { boolean: label };
    if (Number.isSafeInteger(label)) return { integer: label };
    throw new TypeError(`${name}: ${label} is not a string, an integer or a boolean`);
  });
  return { levels, codes };
}
