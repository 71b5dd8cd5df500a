import assert from "node:assert/strict";
import { test } from "node:test";
import { isPlainText } from "../src/connection.js";

test("only loopback is plain text by default", () => {
  for (const address of ["localhost:1", "127.0.0.1:1", "[::1]:1"]) {
    assert.ok(isPlainText(address, {}) && !isPlainText(address, { tls: {} }), address);
  }
  for (const address of ["192.0.2.1:1", "127.0.0.1.invalid:1", "localhost.invalid:1"]) {
    assert.ok(!isPlainText(address, {}) && isPlainText(address, { insecure: true }), address);
  }
});
