// Real servers on free ports, and waiting for conditions.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export { sleep };
export const root = fileURLToPath(new URL("../../..", import.meta.url));
const build = process.env.CAIRN_BUILD_DIR ?? join(root, "build");
export const scratch = join(build, `tests/scratch/web-${basename(process.argv[1], "_test.mjs")}`);
rmSync(scratch, { recursive: true, force: true });
mkdirSync(scratch, { recursive: true });

export const PATIENCE_MILLISECONDS = 1000 * Number(process.env.CAIRN_PATIENCE ?? 60);

export function file(name, content) {
    const path = join(scratch, name);
    writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
    return path;
}

export function ctl(...words) {
    return execFileSync(join(build, "bin/cairn-ctl"), words, { encoding: "utf8" }).trim();
}

/** It is stopped when the test ends. */
export async function start(test, program, ...words) {
    const listen = words.includes("--listen") ? [] : ["--listen", "127.0.0.1:0"];
    const child = spawn(
        join(build, "bin", program),
        [...words, ...listen, "--log-level", "error"],
        {
            stdio: ["ignore", "pipe", "inherit"],
        },
    );
    const ended = once(child, "exit");
    const stop = () => {
        child.kill("SIGKILL");
        return ended;
    };
    test.after(stop);
    for await (const line of createInterface(child.stdout)) {
        const address = line.match(/^listening on (\S+)/)?.[1];
        if (address) {
            const s = words.includes("--tls-cert") ? "s" : "";
            return { address, ws: `ws${s}://${address}`, page: `http${s}://${address}/`, stop };
        }
    }
    assert.fail(`${program} did not start`);
}

export const serve = (test, ...words) => start(test, "cairn-server", ...words);

/** Starts a Redis for the test, and gives the flags of a cluster's servers. */
export async function cluster(test) {
    const probe = createServer().listen(0, "127.0.0.1");
    await once(probe, "listening");
    const { port } = probe.address();
    await once(probe.close(), "close");
    const words = ["--bind", "127.0.0.1", "--port", port, "--save", ""];
    const child = spawn("redis-server", words, { stdio: ["ignore", "pipe", "inherit"] });
    test.after(() => child.kill("SIGKILL"));
    for await (const line of createInterface(child.stdout)) {
        if (line.includes("Ready to accept")) {
            const folder = join(scratch, `worlds-${port}`);
            return ["--cluster", `redis://127.0.0.1:${port}`, "--state-dir", folder];
        }
    }
    assert.fail("redis-server did not start");
}

/** Gives the condition's first truthy value. */
export async function until(condition, what = condition) {
    const deadline = Date.now() + PATIENCE_MILLISECONDS;
    for (;;) {
        const value = await condition();
        if (value) {
            return value;
        }
        assert.ok(Date.now() < deadline, `gave up waiting for ${what}`);
        await sleep(15);
    }
}

export function certificate() {
    const [cert, key] = ["cert.pem", "key.pem"].map((name) => join(scratch, name));
    const words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test";
    const rest = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", cert, "-keyout", key];
    execFileSync("openssl", [...words.split(" "), ...rest], { stdio: "ignore" });
    return { cert, flags: ["--tls-cert", cert, "--tls-key", key] };
}

export const box = (x = 1, y = x, z = x) => ({ type: "box", size: [x, y, z] });
export const ground = {
    name: "ground",
    type: "static",
    position: [0, -1, 0],
    shape: box(200, 2, 200),
};

let scenes = 0;
export function scene(bodies, rest = {}) {
    return file(`scene-${scenes++}.json`, { version: 1, bodies, ...rest });
}
