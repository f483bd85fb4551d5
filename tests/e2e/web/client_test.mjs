// The npm package, packed and installed as a user would, against real servers.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import {
    box,
    certificate,
    ctl,
    file,
    ground,
    root,
    scene,
    scratch,
    serve,
    start,
    until,
} from "./support.mjs";

const source = join(root, "client/web");
const run = (program, ...words) => execFileSync(program, words, { cwd: scratch, encoding: "utf8" });

file("package.json", { private: true, type: "module" });
const tarball = run("npm", "pack", "--silent", "--ignore-scripts", source).trim();
run("npm", "install", "--silent", "--offline", `./${tarball}`, join(source, "node_modules/ws"));
const entry = file("entry.js", 'export * from "cairn-client";');
const { connect, open, CairnError } = await import(pathToFileURL(entry));

async function joined(t, url, options) {
    const client = await connect(url, options);
    t.after(() => client.close());
    return client;
}

/** Samples until the condition holds for a frame. */
const seen = (client, condition) => until(() => condition(client.sample()));
const hovering = (name, rest) => ({ name, shape: box(), gravity_scale: 0, ...rest });

test("the package is under 150 kB, and its types serve a strict project", () => {
    assert.ok(statSync(join(scratch, tarball)).size < 150_000);
    assert.ok(gzipSync(readFileSync(join(source, "dist/cairn.js"))).length < 150_000);
    file(
        "use.ts",
        `import { connect } from "cairn-client";
        const client = await connect("ws://localhost:7447", { ca: "" });
        const ids: number[] = (await client.command({ op: "spawn" })).ids;
        client.on("status", ({ ready }) => ready && ids);
        // @ts-expect-error
        client.input({ direction: "north" });`,
    );
    const flags = "--ignoreConfig --noEmit --strict --module nodenext --target es2022".split(" ");
    run(join(source, "node_modules/.bin/tsc"), ...flags, "use.ts");
});

test("frames hold the server's poses, and say what changed", async (t) => {
    const server = await serve(t, "fountain");
    const relay = await start(t, "cairn-relay", "--server", server.address);
    const [client, relayed] = [await joined(t, server.ws), await joined(t, relay.page)];
    const mirror = new Map();
    const follow = (frame) => {
        assert.ok(frame.removed.every((id) => mirror.delete(id)));
        for (const body of frame.changed) {
            mirror.set(body.id, body);
        }
        assert.equal(frame.bodies.length, mirror.size);
        assert.ok(frame.bodies.every((body) => mirror.get(body.id) === body));
        return frame;
    };
    const first = follow(client.sample());
    assert.ok(first.bodies.length > 0);
    const before = JSON.stringify(first);
    const body = hovering("a", {
        position: [-8, 30, 0],
        repeat: { count: [9, 1, 1], step: [2, 0, 0] },
    });
    const { ids } = await client.command({ op: "spawn", body });
    await seen(client, (frame) => follow(frame) && client.find(ids[8]));
    await Promise.all([0, 4, 8].map((index) => client.command({ op: "remove", body: ids[index] })));
    await client.command({ op: "set", body: ids[1], color: "#123456" });
    await client.command({ op: "pause" });
    const { tick } = await client.command({ op: "status" });
    const last = await seen(
        client,
        (frame) => follow(frame).paused && frame.tick === tick && frame,
    );

    assert.equal(JSON.stringify(first), before);
    assert.equal(client.find(ids[4]), undefined);
    assert.equal(client.find(ids[1]).definition.color, "#123456");
    await seen(relayed, (frame) => frame.paused && frame.tick === tick);
    for (const shown of last.bodies) {
        const exact = await client.command({ op: "get", body: shown.id });
        assert.ok(
            shown.position.every((value, axis) => Math.abs(value - exact.position[axis]) < 1e-3),
        );
        assert.deepEqual(relayed.find(shown.id), shown);
    }
});

test("a mistake gives an error with a code", async (t) => {
    const server = await serve(t, scene([ground]));
    const client = await joined(t, server.ws);
    const missing = { name: "CairnError", code: "not_found", message: /"door"/ };
    await assert.rejects(client.command({ op: "remove", body: "door" }), missing);
    for (const command of [{ op: "get", type: 1 }, { op: "get", body() {} }, null]) {
        await assert.rejects(client.command(command), { code: "bad_request" });
    }
    assert.throws(() => client.input({ direction: [1, 0, 0] }), { code: "forbidden" });
    assert.throws(() => client.input({ direction: [NaN, 0, 0] }), { code: "bad_request" });
    for (const url of ["localhost:7447", "127.0.0.1:7447", "/stream"]) {
        await assert.rejects(connect(url), { code: "bad_request", message: /ws:\/\/127/ });
    }
    await assert.rejects(connect(server.ws, { rate: -1 }), { code: "bad_request" });

    const unanswered = client.command({ op: "status" });
    client.close();
    await assert.rejects(unanswered, { code: "disconnected" });
    await server.stop();
    await assert.rejects(
        connect(server.ws),
        (e) => e instanceof CairnError && e.code === "unreachable",
    );
});

test("text, data and large bodies come through whole", async (t) => {
    const data = { text: "<b>山</b>", list: [1.5, null, true] };
    const risky = JSON.parse('{"__proto__": {"polluted": 1}}');
    const side = 120;
    const vertices = Array.from({ length: side * side }, (_, i) => [
        i % side,
        0,
        Math.floor(i / side),
    ]);
    const triangles = vertices.flatMap(([x, , z], i) => (x && z ? [[i, i - side, i - 1]] : []));
    const mesh = { name: "mesh", type: "static", shape: { type: "mesh", vertices, triangles } };
    const server = await serve(
        t,
        scene([mesh, hovering("odd", { data: risky, position: [0, 9, 0] })]),
    );
    const client = await joined(t, server.ws);
    await client.command({ op: "spawn", body: hovering("ü 🪨", { data, position: [5, 5, 5] }) });
    await seen(client, () => client.find("ü 🪨"));
    assert.deepEqual(client.find("ü 🪨").definition.data, data);
    assert.deepEqual(client.find("odd").definition.data, { __proto___: { polluted: 1 } });
    assert.equal(client.find("mesh").definition.shape.triangles.length, triangles.length);
    const hit = client.raycast({ origin: [5, 9, 5], direction: [0, -1, 0], distance: 20 });
    assert.deepEqual([hit.body, hit.distance], [client.find("ü 🪨").id, 3.5]);
});

test("a focus holds what is near, moves, and outlives the connection", async (t) => {
    const level = scene([hovering("near"), hovering("far", { position: [900, 0, 0] })]);
    const server = await serve(t, level);
    const focus = { body: "near", radius: 20 };
    const client = await joined(t, server.ws, { focus, budget: 20_000 });
    const holds = (names) =>
        seen(client, ({ bodies }) => `${bodies.map(({ name }) => name).sort()}` === names);
    assert.equal(client.sample().bodies.length, 1);
    await client.setFocus({ position: [890, 0, 0], radius: 20 });
    await holds("far");
    const { epoch } = client.sample();
    await server.stop();
    await serve(t, level, "--listen", server.address);
    await seen(client, (frame) => frame.epoch !== epoch);
    await holds("far");
    await assert.rejects(client.setFocus({ radius: -1 }), { code: "bad_request" });
    await client.setFocus();
    await holds("far,near");
});

test("it joins the world that it names", async (t) => {
    const server = await serve(t, scene([ground]));
    await assert.rejects(connect(server.ws, { world: "room" }), { code: "not_found" });
    const host = await joined(t, server.ws);
    await host.command({
        op: "create_world",
        world: "room",
        scene: { bodies: [hovering("lamp")] },
    });
    const guest = await joined(t, server.ws, { world: "room" });
    assert.deepEqual(
        guest.sample().bodies.map(({ name }) => name),
        ["lamp"],
    );
    await host.command({ op: "remove_world", world: "room" });
    await until(() => guest.info.state === "refused" && guest.info.code === "not_found");
});

test("it waits for a world that is unavailable, but not for ever", async (t) => {
    const require = createRequire(join(source, "package.json"));
    const refusal = { type: "error", code: "unavailable", message: "the world is loading" };
    const mock = new (require("ws").WebSocketServer)({ host: "127.0.0.1", port: 0 });
    mock.on("connection", (socket) => socket.send(require("@msgpack/msgpack").encode(refusal)));
    t.after(() => mock.close());
    await once(mock, "listening");
    const busy = `ws://127.0.0.1:${mock.address().port}`;
    const world = "default";
    await assert.rejects(connect(busy, { world, timeout: 1 }), { code: "unavailable" });

    const urls = [busy, busy, `${(await serve(t, scene([ground]))).ws}/stream`];
    await joined(t, busy, { world, openSocket: () => new (require("ws"))(urls.shift()) });
    assert.equal(urls.length, 0);
});

test("an event is heard on arrival, and again when it is shown", async (t) => {
    const client = await joined(t, (await serve(t, scene([ground]))).ws);
    const heard = { event: [], shown: [] };
    for (const type of ["event", "shown"]) {
        client.on(type, (event) => heard[type].push(event));
    }
    await client.command({ op: "subscribe", events: ["contact_begin"] });
    await client.command({
        op: "spawn",
        body: { name: "crate", shape: box(), position: [0, 0.7, 0] },
    });
    const frame = await seen(client, (sampled) => heard.shown.length > 0 && sampled);
    assert.deepEqual(heard.shown[0], heard.event[0]);
    assert.deepEqual([heard.event[0].a_name, heard.event[0].b_name].sort(), ["crate", "ground"]);
    assert.ok(frame.time >= heard.shown[0].time - 1e-6);
});

test("with no samples, states do not pile up, and the next frame is live", async (t) => {
    const client = await joined(t, (await serve(t, "fountain")).ws);
    const { tick } = client.sample();
    await until(() => client.info.tick > tick + 170);
    assert.ok(client.info.buffered < 2.3, `${client.info.buffered} s are buffered`);
    const newest = client.info.tick;
    const frame = await seen(client, (sampled) => sampled.tick > newest - 40 && sampled);
    assert.equal(frame.bodies.length > 0 && client.info.reconnects, 0);
});

test("it comes back after a restart, with a fresh token and its subscription", async (t) => {
    const level = scene([ground]);
    const keys = ["a", "b"].map((letter) => file(`${letter}.key`, letter.repeat(32)));
    const first = await serve(t, level, "--token-key-file", keys[0]);
    const token = async () =>
        ctl("token", "--key-file", keys[0], "--role", "control", "--seconds", "600");
    const client = await joined(t, first.ws, { token });
    const events = [];
    client.on("event", ({ type }) => events.push(type));
    await client.command({ op: "subscribe", events: ["message"] });
    const { epoch } = client.sample();

    await first.stop();
    await until(() => client.info.state === "reconnecting");
    await assert.rejects(client.command({ op: "status" }), { code: "disconnected" });
    keys.shift();
    await serve(t, level, "--token-key-file", keys[0], "--listen", first.address);
    await seen(client, (frame) => frame.epoch !== epoch);
    await client.command({ op: "message", data: "back" });
    await until(() => events.includes("message"));
    assert.deepEqual(events, ["lost", "message"]);
});

test("a refused client tries again when it is given a token", async (t) => {
    const server = await serve(
        t,
        scene([ground]),
        "--view-token-file",
        file("view", "a-secret-to-view"),
    );
    await assert.rejects(connect(server.ws, { token: "wrong" }), { code: "forbidden" });
    const client = await open(server.ws);
    t.after(() => client.close());
    await until(() => client.info.state === "refused");
    client.setToken("a-secret-to-view");
    await until(() => client.info.ready);
});

test("over TLS, a player is shown ahead of the server, and predicted exactly", async (t) => {
    const { cert, flags } = certificate();
    const server = await serve(t, "playground", ...flags);
    await assert.rejects(connect(server.ws), { code: "unreachable", message: /certificate/ });
    const options = { ca: readFileSync(cert, "utf8"), player: "ann" };
    const ann = await joined(t, server.ws, options);
    await seen(ann, () => ann.play.predicted);
    ann.input({ direction: [0, 0, 1] });
    const lead = () => ann.find("player.ann").position[2] - ann.play.serverPosition[2];
    await seen(ann, () => ann.play.serverPosition[2] > 14 && lead() > 0.05);
    ann.input({});
    await seen(ann, () => ann.play.velocity[2] === 0 && Math.abs(lead()) < 1e-4);

    await joined(t, server.ws, options);
    await until(() => ann.info.code === "replaced");
    assert.equal(ann.info.state, "refused");
});
