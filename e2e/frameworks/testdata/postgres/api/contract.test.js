import assert from "node:assert/strict";
import test from "node:test";

test("an unknown token is refused", async () => {
  const response = await fetch(`${process.env.VERIFY_URL}/api/me`, { headers: { Authorization: "Bearer unknown" } });
  assert.equal(response.status, 401);
});
