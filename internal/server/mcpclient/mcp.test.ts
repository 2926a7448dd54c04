// WHELK names the binary to test.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test, type TestContext } from "node:test";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";

const whelk = process.env.WHELK ?? assert.fail("set WHELK to the binary");

interface Place {
  project: string;
  env: Record<string, string>;
}

/** Makes a home directory with a project in it. */
function makePlace(t: TestContext): Place {
  const home = mkdtempSync(join(tmpdir(), "whelk-mcp-"));
  t.after(() => {
    rmSync(home, { recursive: true });
  });
  const project = join(home, "project");
  mkdirSync(project);
  writeFileSync(join(project, "greeting.txt"), "hello\n");
  writeFileSync(join(project, ".env"), "KEY=hunter2\n");
  return { project, env: { HOME: home } };
}

function overStdio(cwd: string, env: Place["env"], args: string[]): Transport {
  return new StdioClientTransport({ command: whelk, args: ["mcp", ...args], cwd, env, stderr: "ignore" });
}

async function overHTTP(t: TestContext, place: Place, args: string[]): Promise<Transport> {
  const server = spawn(whelk, ["mcp", "--http", "0", "--quiet", ...args], { cwd: place.project, env: place.env });
  const exited = once(server, "exit");
  t.after(async () => {
    server.kill();
    assert.deepEqual(await exited, [0, null]);
  });
  let token = "";
  for await (const line of createInterface(server.stderr)) {
    token = /token is (\S+)/.exec(line)?.[1] ?? token;
    const address = /listening at (\S+)/.exec(line)?.[1];
    if (address !== undefined) {
      const url = new URL("/mcp", address);
      await assert.rejects(connect(t, new StreamableHTTPClientTransport(url)), /Bearer/);
      return new StreamableHTTPClientTransport(url, { requestInit: { headers: { Authorization: `Bearer ${token}` } } });
    }
  }
  assert.fail("the server did not start");
}

async function connect(t: TestContext, transport: Transport): Promise<Client> {
  const client = new Client({ name: "test", version: "1" });
  t.after(() => client.close());
  await client.connect(transport);
  await client.listTools(); // from here on the client holds results to their schemas
  return client;
}

async function call(client: Client, name: string, args: Record<string, unknown> = {}) {
  const result = CallToolResultSchema.parse(await client.callTool({ name, arguments: args }));
  const text = result.content.map((part) => (part.type === "text" ? part.text : "")).join("");
  return { text, failed: result.isError ?? false, data: result.structuredContent ?? {} };
}

for (const transport of ["stdio", "http"]) {
  await test(transport, { timeout: 40_000 }, async (t) => {
    const place = makePlace(t);
    const args = ["--session", "work", "--timeout", "25s"];
    const client = await connect(t, transport === "http" ? await overHTTP(t, place, args) : overStdio(place.project, place.env, args));
    const bash = (script: string) => call(client, "run_bash", { script });

    await t.test("describes its tools", async () => {
      const { tools } = await client.listTools();
      const names = (readOnly: boolean) => tools.filter((tool) => tool.annotations?.readOnlyHint === readOnly).map((tool) => tool.name);
      assert.deepEqual(names(true), ["diff", "get_state", "list_files", "read_file"]);
      assert.deepEqual(names(false), ["edit_file", "fork_speculate", "restore", "run_bash", "snapshot", "write_file"]);
      assert.ok(tools.every((tool) => tool.outputSchema?.type === "object"));
      assert.match(tools.find((tool) => tool.name === "run_bash")?.description ?? "", /no network.*timeout 25s.* jq /s);
      assert.match(client.getInstructions() ?? "", /whelk session apply work/);
    });

    await t.test("keeps the shell between calls", async () => {
      assert.equal((await bash("cd /tmp; n=41; list=(a b); next() { echo $((n + 1)); }")).text, "[exit code 0]\n");
      const failing = await bash("next; pwd >&2; exit 3");
      assert.deepEqual([failing.data.stdout, failing.data.stderr, failing.data.exitCode, failing.failed], ["42\n", "/tmp\n", 3, true]);
      const { data } = await call(client, "get_state");
      assert.deepEqual([data.name, data.cwd, data.functions], ["work", "/tmp", ["next"]]);
      await bash("cd ~/project");
    });

    await t.test("reads, writes and edits files", async () => {
      await call(client, "write_file", { path: "src/a.txt", content: "one\ntwo\nthree\n" });
      await call(client, "edit_file", { path: "src/a.txt", old_string: "two", new_string: "zwei ✓" });
      assert.deepEqual((await call(client, "read_file", { path: "src/a.txt", offset: 2, limit: 1 })).data, { content: "zwei ✓\n", nextOffset: 3 });
      assert.deepEqual((await call(client, "list_files", { path: "src" })).data, { entries: [{ path: "a.txt", type: "file", size: 19 }] });
    });

    await t.test("grants nothing through arguments", async () => {
      const secret = await call(client, "read_file", { path: ".env" });
      assert.ok(secret.failed);
      assert.match(secret.text, /--reveal/);
      assert.ok((await call(client, "run_bash", { script: "true", root: "/" })).failed);
    });

    await t.test("keeps the ends of a long output, and all of it in a file", async () => {
      const { text, data } = await bash("seq 100000");
      assert.match(text, /^1\n2\n.*\n\[whelk: cut \d+ of 588895 bytes.*\n100000\n$/s);
      assert.ok(text.length < 34_000 && data.truncated);
      assert.equal((await call(client, "read_file", { path: data.stdoutFile, offset: 50_000, limit: 1 })).data.content, "50000\n");
    });

    await t.test("restores snapshots and forks", async () => {
      await call(client, "snapshot", { label: "clean" });
      const { data } = await call(client, "fork_speculate", { scripts: ["echo a >pick; false", "echo b >pick", "echo c >pick"] });
      assert.equal(data.kept, 1);
      assert.equal((await bash("cat pick")).text, "b\n");
      await call(client, "restore", { snapshot: (data.results as { snapshot: string }[])[2]?.snapshot });
      assert.equal((await bash("cat pick")).text, "c\n");
      await call(client, "restore", { snapshot: "clean" });
      assert.ok((await bash("cat pick")).failed);
    });

    await t.test("reports progress, and can be cancelled", { timeout: 15_000 }, async () => {
      const abort = new AbortController();
      const onprogress = () => {
        abort.abort(new Error("enough"));
      };
      const sleep = { name: "run_bash", arguments: { script: "step=1; sleep 20; step=2" } };
      await assert.rejects(client.callTool(sleep, undefined, { signal: abort.signal, onprogress }), /enough/);
      assert.equal((await bash("echo $step")).text, "1\n");
    });

    await t.test("leaves the work for a person to apply", async () => {
      const { data } = await call(client, "diff");
      assert.deepEqual(data.changes, [{ path: "src/a.txt", kind: "added" }]);
      const session = (command: string) => execFileSync(whelk, ["session", command, "work"], { cwd: place.project, env: place.env, encoding: "utf8" });
      assert.equal(session("diff"), data.patch);
      assert.ok(!existsSync(join(place.project, "src")));
      session("apply");
      assert.equal(readFileSync(join(place.project, "src/a.txt"), "utf8"), "one\nzwei ✓\nthree\n");
    });
  });
}

await test("does not mount the home directory or those above it", async (t) => {
  const place = makePlace(t);
  for (const cwd of [join(place.project, ".."), join(place.project, "../.."), "/"]) {
    const client = await connect(t, overStdio(cwd, place.env, []));
    assert.deepEqual((await call(client, "list_files")).data, { entries: [] });
  }
});
