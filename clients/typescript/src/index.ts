export { status } from "@grpc/grpc-js";
export type { Batch, Columns, Label } from "./batch.js";
export { Client, type DiscretizeOptions, type Discretized, type LearnOptions } from "./client.js";
export type { CallOptions, ClientOptions } from "./connection.js";
export * as v1 from "./generated/index.streamdisc.v1.js";
export { type FollowOptions, LocalDiscretizer } from "./local.js";
export { MISSING, Snapshot, type Value } from "./snapshot.js";
