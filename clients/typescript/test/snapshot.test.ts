import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { MISSING, Snapshot, v1 } from "../src/index.js";

const vectors = JSON.parse(readFileSync("../vectors.json", "utf8"));
const version = v1.Version.fromJSON({ number: 3, bins: vectors.attributes });
const directory = mkdtempSync(join(tmpdir(), "streamdisc-"));
after(() => rmSync(directory, { recursive: true }));

function checkVectors(snapshot: Snapshot) {
  for (const { attribute, value, float32, bin, representative, why } of vectors.cases) {
    const values = (float32 ? Float32Array : Float64Array).of(Number(value));
    const message = `${attribute} ${value}: ${why}`;
    assert.equal(snapshot.bin(attribute, values[0]), bin, message);
    assert.equal(snapshot.bins(attribute, values)[0], bin, message);
    assert.equal(snapshot.representative(attribute, values[0]), Number(representative), message);
  }
}

test("the shared vectors", () => checkVectors(new Snapshot(version)));

test("null and undefined are missing, and text is refused", () => {
  const snapshot = new Snapshot(version);
  assert.deepEqual([...snapshot.bins("zero", [null, undefined])], [MISSING, MISSING]);
  assert.throws(() => snapshot.bin("zero", "5" as never), /zero: string 5 is not a number/);
});

test("an unbinned attribute represents itself", () => {
  const snapshot = new Snapshot(v1.Version.create({ unbinned: [{ name: "raw" }] }));
  assert.equal(snapshot.representative("raw", 7.5), 7.5);
});

test("a saved version loads unchanged", async () => {
  const path = join(directory, "saved.json");
  const measured = { ...version, measures: { stability: Infinity } };
  await new Snapshot(measured).save(path);
  const loaded = await Snapshot.load(path);
  assert.deepEqual(loaded.version, measured);
  assert.deepEqual(readdirSync(directory), ["saved.json"]);
  checkVectors(loaded);
});

test("a damaged file is refused", async () => {
  const path = join(directory, "damaged.json");
  const holding = (bins: string) => `{"format": 1, "version": {"bins": [${bins}]}}`;
  for (const text of [
    '{"format": 1, "vers',
    '{"format": 1}',
    '{"format": 2, "version": {}}',
    holding('{"cuts": [2, 1], "representatives": [0, 1, 2]}'),
    holding('{"cuts": ["NaN"], "representatives": [0, 1]}'),
    holding('{"cuts": [1], "representatives": [0]}'),
  ]) {
    writeFileSync(path, text);
    await assert.rejects(Snapshot.load(path), text);
  }
});

test("each value is counted once, special ones never", () => {
  const snapshot = new Snapshot(version);
  snapshot.bins("coded", [1, 2, 30, NaN, -999]);
  snapshot.representative("coded", 15);
  snapshot.bin("unknown", 1);
  assert.deepEqual(snapshot.takeCounts(), [{ name: "coded", counts: [2, 1, 1], missing: 1 }]);
  assert.deepEqual(snapshot.takeCounts(), []);
});
