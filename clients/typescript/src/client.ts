import { randomUUID } from "node:crypto";
import { type Batch, type Columns, split } from "./batch.js";
import { type CallOptions, Connection, type Request } from "./connection.js";
import * as v1 from "./generated/index.streamdisc.v1.js";

/** The server takes 128 characters; the rest is for the number of a part. */
const LONGEST_REQUEST_ID = 120;

export interface LearnOptions extends CallOptions {
  /** Give one if you may repeat the call yourself: what was applied is then skipped. */
  requestId?: string;
}

export interface DiscretizeOptions extends CallOptions {
  /** A number or a tag. Default: the active version. */
  version?: number | string;
  /** Labels or representatives to return beside the indices. */
  output?: v1.Output;
  /** Keep these rows out of drift monitoring. */
  unmonitored?: boolean;
}

export interface Discretized {
  /** The number of the version that made every bin. */
  version: number;
  columns: Record<string, v1.BinColumn>;
}

/** A client of one streamdisc server. `call` reaches the rest of the service. */
export class Client extends Connection {
  async createStream(
    stream: string,
    settings?: Request<"createStream">["settings"],
    options?: CallOptions,
  ): Promise<v1.Stream> {
    return (await this.call("createStream", { stream, settings }, options)).stream!;
  }

  /** Learn each row once. A large batch goes in parts, each of which is applied whole or not at all. */
  async learn(stream: string, batch: Batch, options: LearnOptions = {}): Promise<v1.LearnResponse> {
    const id = options.requestId || randomUUID();
    if (id.length > LONGEST_REQUEST_ID) {
      throw new RangeError(`a request id has at most ${LONGEST_REQUEST_ID} characters`);
    }
    let reply = v1.LearnResponse.create({ duplicate: true });
    for (const [part, rows] of split(batch).entries()) {
      const requestId = part ? `${id}/${part}` : id;
      const next = await this.call("learn", { stream, requestId, rows }, options);
      reply = { ...next, duplicate: reply.duplicate && next.duplicate };
    }
    return reply;
  }

  /** Rerun the algorithm on every row learned, and return the active version. */
  async refresh(stream: string, options?: CallOptions): Promise<v1.Version> {
    return (await this.call("refresh", { stream }, options)).version!;
  }

  /** Bin the values on the server, all under one version however many requests it takes. */
  async discretize(
    stream: string,
    numeric: Columns,
    { version, output, unmonitored, ...options }: DiscretizeOptions = {},
  ): Promise<Discretized> {
    let wanted = typeof version === "string" ? { tag: version } : { number: version };
    const replies: v1.DiscretizeResponse[] = [];
    for (const { columns } of split({ numeric })) {
      const request = { stream, columns, version: wanted, output, unmonitored };
      const reply = await this.call("discretize", request, options);
      replies.push(reply);
      if (reply.streamId !== replies[0].streamId) {
        throw new Error(`stream ${stream} was re-created during the call`);
      }
      wanted = { number: reply.version };
    }
    const columns = replies[0].columns.map((first, i) => {
      const parts = replies.map((reply) => reply.columns[i]);
      const bins = parts.flatMap((part) => part.bins);
      const labels = parts.flatMap((part) => part.labels);
      const representatives = parts.flatMap((part) => part.representatives);
      return [first.name, { ...first, bins, labels, representatives }];
    });
    return { version: replies[0].version, columns: Object.fromEntries(columns) };
  }
}
