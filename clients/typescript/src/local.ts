import { setTimeout as sleep } from "node:timers/promises";
import { backoffMs, type Connection } from "./connection.js";
import * as v1 from "./generated/index.streamdisc.v1.js";
import { Snapshot } from "./snapshot.js";

export interface FollowOptions {
  /** A version to use until the server answers, as from `Snapshot.load`. */
  start?: Snapshot;
  /** How often to send bin counts for drift monitoring. Default: 10 seconds. 0 is never. */
  reportEveryMs?: number;
  /** Called with the server's active version, and again whenever that changes. */
  onChange?: (snapshot: Snapshot) => void | Promise<void>;
}

const REPORT_TIMEOUT_MS = 2000;

/** Follows a stream's active version, and keeps the last one while the server is away. */
export class LocalDiscretizer {
  #current: Snapshot;
  #error?: Error;
  /** Where `#current` came from, unless it is the starting version. */
  #source?: v1.WatchResponse;
  #timer?: NodeJS.Timeout;
  #following?: Promise<void>;
  readonly #stop = new AbortController();

  /** Without `options.start`, this first fetches the active version, and rejects if it cannot. */
  static async follow(client: Connection, stream: string, options: FollowOptions = {}) {
    const { start, reportEveryMs = 10_000 } = options;
    const local = new LocalDiscretizer(client, stream, options);
    if (!start) await local.#fetch();
    if (reportEveryMs) local.#timer = setInterval(() => local.#report(), reportEveryMs);
    local.#following = local.#follow();
    return local;
  }

  private constructor(
    private readonly client: Connection,
    private readonly stream: string,
    private readonly options: FollowOptions,
  ) {
    this.#current = options.start ?? new Snapshot(v1.Version.create());
  }

  /** The version in use. Hold on to it to bin a whole row or batch under one version. */
  get current(): Snapshot {
    return this.#current;
  }

  /** Why `current` may be out of date, or `undefined` once the server has answered again. */
  get error(): Error | undefined {
    return this.#error;
  }

  /** Stop following, and send the last counts. `current` goes on working. */
  async close(): Promise<void> {
    this.#stop.abort();
    clearInterval(this.#timer);
    await this.#following;
    await this.#report();
  }

  async #fetch(): Promise<void> {
    const { client, stream } = this;
    const { id, revision, activeVersion } = (await client.call("getStream", { stream })).stream!;
    const request = { stream, version: { number: activeVersion } };
    const { version } = await client.call("getVersion", request);
    await this.#apply({ streamId: id, revision, version });
  }

  async #follow(): Promise<void> {
    const { signal } = this.#stop;
    for (let failures = 0; !signal.aborted; failures++) {
      try {
        for await (const change of this.client.watch(this.stream, signal)) {
          await this.#apply(change);
          failures = 0;
        }
        this.#error = new Error("the server ended the watch");
      } catch (error) {
        this.#error = error as Error;
      }
      await sleep(backoffMs(failures), undefined, { signal }).catch(() => {});
    }
  }

  /** Version numbers say nothing here: a rollback lowers them and a re-creation reuses them. */
  async #apply(change: v1.WatchResponse): Promise<void> {
    this.#error = undefined;
    const source = this.#source;
    if (change.streamId === source?.streamId && change.revision === source.revision) return;
    const snapshot = new Snapshot(change.version!);
    void this.#report();
    [this.#current, this.#source] = [snapshot, change];
    try {
      await this.options.onChange?.(snapshot);
    } catch (error) {
      process.emitWarning(`onChange failed for stream ${this.stream}: ${error}`);
    }
  }

  async #report(): Promise<void> {
    if (!this.#timer || !this.#source) return;
    const attributes = this.#current.takeCounts();
    if (!attributes.length) return;
    const { streamId } = this.#source;
    const request = {
      stream: this.stream,
      streamId,
      version: this.#current.version.number,
      attributes,
    };
    // Monitoring is best effort: counts that cannot be delivered are dropped.
    await this.client.call("reportBins", request, { timeoutMs: REPORT_TIMEOUT_MS }).catch(() => {});
  }
}
