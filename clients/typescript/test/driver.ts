// Obeys one command a line. tests/clients/driver.py describes the commands.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { Client, LocalDiscretizer, Snapshot, status, v1 } from "../src/index.js";

const { env } = process;
const pem = (path?: string) => (path ? readFileSync(path) : undefined);
const [ca, cert, key] = [env.STREAMDISC_CA, env.STREAMDISC_CERT, env.STREAMDISC_KEY].map(pem);
const ramp = (rows: string) => Float64Array.from({ length: Number(rows) }, (_, i) => i % 100);
const sum = (values: Iterable<number>) => Array.from(values).reduce((a, b) => a + b, 0);

let client: Client;
let local: LocalDiscretizer;
let changes = 0;

const commands: Record<string, (...words: string[]) => Promise<unknown[] | void>> = {
  async connect(address, timeoutMs) {
    const tls = ca && { ca, cert, key };
    client = new Client(address, {
      token: env.STREAMDISC_TOKEN,
      tls,
      timeoutMs: Number(timeoutMs),
    });
  },
  async learn(stream, rows, requestId) {
    const x = ramp(rows);
    const batch = {
      numeric: { x },
      nominal: { parity: Array.from(x, (value) => (value % 2 ? "odd" : null)) },
      labels: Array.from(x, (value) => (value < 50 ? "1" : 1)),
      weights: x.map(() => 2),
    };
    const reply = await client.learn(stream, batch, { requestId });
    return [reply.examples, reply.duplicate];
  },
  async discretize(stream, rows, version) {
    const output = v1.Output.OUTPUT_LABEL;
    const reply = await client.discretize(stream, { x: ramp(rows) }, { version, output });
    return [reply.version, sum(reply.columns.x.bins), reply.columns.x.labels.length];
  },
  async follow(stream, reportEveryMs, path) {
    local = await LocalDiscretizer.follow(client, stream, {
      start: path ? await Snapshot.load(path) : undefined,
      reportEveryMs: Number(reportEveryMs),
      onChange: () => void changes++,
    });
  },
  bin: async (value) => [local.current.bin("x", Number(value))],
  state: async () => [local.current.version.number, changes, local.error ? "stale" : "live"],
  save: (path) => local.current.save(path),
  close: () => local.close(),
  async time(path, rows) {
    const snapshot = await Snapshot.load(path);
    const values = Float64Array.from({ length: Number(rows) }, Math.random);
    const bins = new Int32Array(values.length);
    const singly = () => {
      for (let i = 0; i < values.length; i++) bins[i] = snapshot.bin("x", values[i]);
    };
    return [singly, () => snapshot.bins("x", values)].map((run) => {
      const start = performance.now();
      run();
      return ((performance.now() - start) * 1e6) / values.length;
    });
  },
};

for await (const line of createInterface(process.stdin)) {
  const [name, ...words] = line.split("\t");
  try {
    console.log("OK", ...((await commands[name](...words)) ?? []).map(String));
  } catch (error: any) {
    console.log(error.metadata ? status[error.code] : "ERROR", error.message.replaceAll("\n", " "));
  }
}
process.exit();
