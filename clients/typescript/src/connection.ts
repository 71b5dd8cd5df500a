import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import * as grpc from "@grpc/grpc-js";
import * as v1 from "./generated/index.streamdisc.v1.js";

export interface ClientOptions {
  token?: string;
  /** PEM contents: `ca` to trust in place of the system's, `cert` and `key` for mutual TLS. */
  tls?: { ca?: Buffer; cert?: Buffer; key?: Buffer };
  /** Without `tls`, use plain text also to an address that is not loopback. */
  insecure?: boolean;
  /** The deadline of each request, retries included. Default: 60 seconds. */
  timeoutMs?: number;
}

export interface CallOptions {
  timeoutMs?: number;
  signal?: AbortSignal;
}

const SERVICE = v1.DiscretizerServiceDefinition;
type Methods = typeof SERVICE.methods;
export type Unary = {
  [M in keyof Methods]: Methods[M]["responseStream"] extends false ? M : never;
}[keyof Methods];
export type Request<M extends Unary> = Parameters<Methods[M]["requestType"]["fromPartial"]>[0];
export type Response<M extends Unary> = ReturnType<Methods[M]["responseType"]["decode"]>;

interface Method {
  name: string;
  requestType: { fromPartial(fields: object): object; encode(message: object): Encoder };
  responseType: { decode(bytes: Uint8Array): unknown };
}
type Encoder = { finish(): Uint8Array };

/** A repeat would count bins twice, or delete a stream's successor. */
const NEVER_RETRIED: readonly Unary[] = ["reportBins", "deleteStream"];
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])(:\d+)?$/;
const LONGEST_PAUSE_MS = 2000;

/** A pause that doubles with each failure in a row, jittered so that clients spread out. */
export function backoffMs(failures: number): number {
  return Math.min(50 * 2 ** failures, LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2);
}

export function isPlainText(address: string, { tls, insecure }: ClientOptions): boolean {
  return !tls && (insecure || LOOPBACK.test(address));
}

/** A channel to one server, with its credentials, deadlines and retries. */
export class Connection {
  readonly #timeoutMs: number;
  readonly #channel: grpc.Client;
  readonly #metadata = new grpc.Metadata();

  /** Connects on first use. Loopback is plain text unless `tls` is given; the rest is TLS. */
  constructor(address: string, { token, tls, insecure, timeoutMs = 60_000 }: ClientOptions = {}) {
    // gRPC's own refusal would quote the token.
    if (token && !/^[!-~]+$/.test(token)) {
      throw new TypeError("a token must be printable ASCII, with no spaces or line breaks");
    }
    if (token) this.#metadata.set("authorization", `Bearer ${token}`);
    const credentials = isPlainText(address, { tls, insecure })
      ? grpc.credentials.createInsecure()
      : grpc.credentials.createSsl(tls?.ca, tls?.key, tls?.cert);
    this.#timeoutMs = timeoutMs;
    this.#channel = new grpc.Client(address, credentials, {
      "grpc.keepalive_time_ms": 30_000,
      "grpc.max_reconnect_backoff_ms": LONGEST_PAUSE_MS,
      "grpc.max_receive_message_length": 64 * 2 ** 20,
    });
  }

  /**
   * Make any unary call of the service, such as `call("pinVersion", {...})`.
   *
   * UNAVAILABLE is retried until the deadline, under a request id that is made if left out.
   * A refusal rejects with gRPC's `ServiceError`, whose `code` is a `status`.
   */
  async call<M extends Unary>(
    name: M,
    fields: Request<M>,
    { timeoutMs = this.#timeoutMs, signal }: CallOptions = {},
  ): Promise<Response<M>> {
    const method: Method = SERVICE.methods[name];
    const request = method.requestType.fromPartial(fields);
    if ("requestId" in request) request.requestId ||= randomUUID();
    const deadline = Date.now() + timeoutMs;
    for (let failures = 0; ; failures++) {
      try {
        return (await this.#attempt(method, request, deadline, signal)) as Response<M>;
      } catch (error) {
        const pause = backoffMs(failures);
        const unavailable = (error as grpc.ServiceError).code === grpc.status.UNAVAILABLE;
        if (!unavailable || NEVER_RETRIED.includes(name) || Date.now() + pause >= deadline) {
          throw error;
        }
        await sleep(pause, undefined, { signal });
      }
    }
  }

  /** The active version, then every change of it, until the connection breaks or `signal` aborts. */
  async *watch(stream: string, signal?: AbortSignal): AsyncGenerator<v1.WatchResponse> {
    signal?.throwIfAborted();
    const call = this.#channel.makeServerStreamRequest(
      ...codec(SERVICE.methods.watch),
      { stream },
      this.#metadata,
    );
    const cancel = () => call.cancel();
    signal?.addEventListener("abort", cancel);
    try {
      yield* call;
    } finally {
      signal?.removeEventListener("abort", cancel);
      cancel();
    }
  }

  close(): void {
    this.#channel.close();
  }

  #attempt(method: Method, request: object, deadline: number, signal?: AbortSignal) {
    signal?.throwIfAborted();
    return new Promise((resolve, reject) => {
      const cancel = () => call.cancel();
      const call = this.#channel.makeUnaryRequest(
        ...codec(method),
        request,
        this.#metadata,
        { deadline },
        (error, response) => {
          signal?.removeEventListener("abort", cancel);
          if (error) reject(error);
          else resolve(response);
        },
      );
      signal?.addEventListener("abort", cancel);
    });
  }
}

function codec({ name, requestType, responseType }: Method) {
  return [
    `/${SERVICE.fullName}/${name}`,
    (request: object) => Buffer.from(requestType.encode(request).finish()),
    (bytes: Buffer) => responseType.decode(bytes),
  ] as const;
}
