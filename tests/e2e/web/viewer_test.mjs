// The web viewer in Chromium, by its behaviour and its pixels. Screenshots stay in the scratch folder.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { connect } from "../../../client/web/dist/node.js";
import { button, findPixels, keepScreenshot, launch, shows, visit } from "./browser.mjs";
import {
    box,
    certificate,
    cluster,
    ctl,
    file,
    ground,
    scene,
    serve,
    start,
    until,
} from "./support.mjs";

const FAST = "?quality=low";
const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };

const isRed = (r, g, b) => r > 120 && g < 0.4 * r && b < 0.4 * r;
const isSleepBlue = (r, g, b) => b > 130 && r < 0.68 * b && g < 0.85 * b;

/** The source of a test for vivid pixels whose hue is within 10° of the colour's. */
function hasHueOf(color) {
    const hue = (r, g, b) => Math.atan2(Math.sqrt(3) * (g - b), 2 * r - g - b);
    const wanted = hue(...Buffer.from(color.slice(1), "hex"));
    return `(r, g, b) => Math.min(r, g, b) < 0.5 * Math.max(r, g, b) &&
        Math.cos((${hue})(r, g, b) - ${wanted}) > 0.985`;
}

const crate = {
    name: "crate",
    color: "#ff0000",
    position: [0, 0.5, 0],
    shape: box(),
    can_sleep: false,
};

/** A client beside the page, which sees what the page did to the world. */
async function witness(t, server, options) {
    const client = await connect(server.ws, options);
    t.after(() => client.close());
    return client;
}

const where = async (client, body) => (await client.command({ op: "get", body })).position;

/** Waits until such pixels cover a share of the picture. */
const drawn = (page, color, share = 0.002) =>
    until(async () => {
        const found = await findPixels(page, color);
        return found.share > share && found;
    }, color);

const CASES = {
    async "every shape is drawn, with shadows, and a sleeper is blue"(t, browser) {
        const points = [
            [-0.6, -0.5, -0.6],
            [0.6, -0.5, -0.6],
            [0, -0.5, 0.7],
            [0, 0.7, 0],
        ];
        const triangles = [
            [0, 3, 1],
            [1, 3, 2],
            [2, 3, 0],
        ];
        const children = [-0.4, 0.4].map((y) => ({ shape: box(0.6), position: [y / 2, y, 0] }));
        const shapes = {
            "#ff0000": box(),
            "#00ff00": { type: "sphere", radius: 0.5 },
            "#0000ff": { type: "capsule", radius: 0.3, length: 0.7 },
            "#ffff00": { type: "cylinder", radius: 0.5, length: 1 },
            "#ff00ff": { type: "hull", points },
            "#00ffff": { type: "compound", children },
            "#ff8000": {
                type: "heightfield",
                cell: 0.4,
                heights: [
                    [0.6, 0.8, 0.6],
                    [0.3, 0.4, 0.3],
                    [-0.4, -0.4, -0.4],
                ],
            },
            "#8000ff": { type: "mesh", vertices: points, triangles },
        };
        const bodies = Object.entries(shapes).map(([color, shape], index) => ({
            color,
            shape,
            type: "static",
            position: [1.6 * index, 1.2, 0],
        }));
        const server = await serve(t, scene([ground, ...bodies]));
        const relay = await start(t, "cairn-relay", "--server", server.address);
        const page = await visit(t, browser, `${relay.page}?quality=high`);
        let left = 0;
        for (const color of Object.keys(shapes)) {
            const { x } = await drawn(page, hasHueOf(color), 0.0004);
            assert.ok(x > left, `${shapes[color].type} is out of its place`);
            left = x;
        }
        const isShadow = (r, g, b) => r > 120 && r < 165 && b > r + 8 && b < r + 30 && g > r;
        await drawn(page, isShadow);
        const { share } = await findPixels(page, isSleepBlue);

        const sleeper = { shape: box(), position: [5, 0.5, 2.5], asleep: true, color: "#803000" };
        await (await witness(t, server)).command({ op: "spawn", body: sleeper });
        await drawn(page, isSleepBlue, share + 0.002);
        await keepScreenshot(page, "shapes");
    },

    async "the mouse inspects, grabs, shoots and pauses, and text stays text"(t, browser) {
        const name = '<img src=x onerror="window.hit=1">';
        const server = await serve(
            t,
            scene([ground, { ...crate, name, data: { note: "<i>hi</i>" } }]),
        );
        const client = await witness(t, server);
        const page = await visit(t, browser, server.page + FAST, {
            viewport: { width: 900, height: 500 },
        });
        await shows(page, "#status", "Live");
        const { x, y } = await drawn(page, isRed);

        await page.mouse.click(x, y, { button: "right" });
        await shows(page, "#body-facts", "1000 kg");
        await shows(page, "#body-facts", '{"note":"<i>hi</i>"}');
        assert.equal(await page.textContent("#body-name"), name);
        assert.equal(await page.locator("img, i").count(), 0);
        await page.keyboard.press("Escape");
        await page.locator("#inspector").waitFor({ state: "hidden" });

        await page.mouse.down();
        await page.mouse.move(x, y - 230, { steps: 2 });
        await until(async () => (await where(client, name))[1] > 0.75);
        await page.mouse.up();
        await until(async () => (await where(client, name))[1] < 0.72);

        await page.keyboard.press("Space");
        await shows(page, "#status", "Paused");
        await page.mouse.click(x, y);
        await until(() => client.sample().bodies.some((b) => b.definition.shape.type === "sphere"));
        await button(page, "Resume").click();
        await shows(page, "#status", "Live");
        const graph = page.locator("#graphs canvas").first();
        const before = await graph.evaluate((canvas) => canvas.toDataURL());
        await until(async () => (await graph.evaluate((canvas) => canvas.toDataURL())) !== before);
    },

    async "it asks for a token, takes one from the fragment alone, and reconnects"(t, browser) {
        const [view, control] = ["view+token/0123456789=", "control-token-0123456789"];
        const words = [scene([ground, crate])];
        words.push(
            "--view-token-file",
            file("view", view),
            "--control-token-file",
            file("control", control),
        );
        const server = await serve(t, ...words);
        const page = await visit(t, browser, `${server.page}${FAST}&token=${control}`);
        await shows(page, "#status", "Refused");
        await shows(page, "#toast", "query is ignored");
        await page.getByLabel("Token").fill(control);
        await page.keyboard.press("Enter");
        await shows(page, "#status", "Live");

        await page.goto(`${server.page}${FAST}#token=${view}`);
        await shows(page, "#status", "View only");
        assert.equal(page.url(), server.page + FAST);
        assert.ok(await button(page, "Reset").isHidden());

        await server.stop();
        await shows(page, "#notice", /Reconnecting.*Trying again/s);
        await serve(t, ...words, "--listen", server.address);
        await shows(page, "#status", "View only");
        await button(page, "Enter a token").click();
        await page.getByLabel("Token").fill(control);
        await page.keyboard.press("Enter");
        await shows(page, "#status", "Live");
        await drawn(page, isRed);
    },

    async "a wrong token does not lock a guest out"(t, browser) {
        const key = file("key", "k".repeat(32));
        const server = await serve(t, scene([ground]), "--token-key-file", key, "--guests");
        const page = await visit(t, browser, `${server.page}${FAST}#token=wrong`);
        await shows(page, "#notice", "a token is needed");
        await page.reload();
        await shows(page, "#status", "View only");
    },

    async "a tab that was hidden is live in its first frame"(t, browser) {
        const spinner = { ...crate, type: "kinematic", angular_velocity: [0, 1, 0] };
        const server = await serve(t, scene([ground, spinner]));
        const page = await visit(t, browser, `${server.page}icon.svg`);
        const { buffered, behind, cut, reconnects } = await page.evaluate(async () => {
            const { connect } = await import("/cairn.js");
            const client = await connect("/");
            const { tick } = client.sample();
            // A hidden tab gets no frames, and after a while only one timer a minute.
            const wait = setTimeout;
            window.setTimeout = () => 0;
            while (client.info.tick < tick + 200 || client.info.jitter > 0.3) {
                await new Promise((resolve) => wait(resolve, 20));
            }
            const { info } = client;
            const frame = client.sample();
            return { ...info, cut: frame.cut, behind: (info.tick - frame.tick) / 60 - info.delay };
        });
        assert.ok(buffered < 2.5, `${buffered} s piled up`);
        assert.ok(behind < 1.1 && cut && reconnects === 0, `${behind} s behind`);
    },

    async "the focus follows the camera"(t, browser) {
        const far = { name: "far", type: "static", shape: box(), position: [600, 0, 0] };
        const server = await serve(t, scene([ground, { ...crate, gravity_scale: 0 }, far]));
        const page = await visit(t, browser, server.page + FAST);
        const holdsFar = () => page.evaluate(() => !!client.find("far"));
        const { x, y } = await drawn(page, isRed);
        await until(async () => !(await holdsFar()));
        await page.mouse.click(x, y, { button: "right" });
        await page.keyboard.press("f");
        const client = await witness(t, server);
        for (const step of [150, 300, 450, 590]) {
            await client.command({ op: "teleport", body: "crate", position: [step, 5, 0] });
            await shows(page, "#body-facts", `${step}.00`);
        }
        await until(holdsFar);
    },

    async "it makes, picks and removes a world"(t, browser) {
        const server = await serve(t, scene([ground]));
        const page = await visit(t, browser, server.page + FAST);
        const name = "<i>a & b";
        await button(page, "Worlds").click();
        await page.getByLabel("Name of a new world").fill(name);
        await page.getByLabel("Its scene").fill("nowhere");
        await page.keyboard.press("Enter");
        await shows(page, "#world-error", "nowhere");
        await page.getByLabel("Its scene").fill("arm");
        await page.keyboard.press("Enter");
        await page.getByRole("link", { name }).click();
        await page.waitForURL(/world=/);
        await until(() =>
            page.evaluate(() => Number(document.getElementById("awake").textContent) > 0),
        );

        page.once("dialog", (question) => question.accept());
        await button(page, "Worlds").click();
        await button(page, `Remove ${name}`).click();
        await shows(page, "#status", "Refused");
        await page.getByRole("link", { name: "Open the default world" }).click();
        await shows(page, "#status", "Live");
    },

    async "on a phone, a finger inspects and grabs"(t, browser) {
        const server = await serve(t, scene([ground, crate]));
        const client = await witness(t, server);
        const page = await visit(t, browser, server.page + FAST, PHONE);
        const { x, y } = await drawn(page, isRed);
        await button(page, "Inspect").tap();
        await page.touchscreen.tap(x, y);
        await shows(page, "#body-name", "crate");
        await keepScreenshot(page, "phone");
        for (const panel of ["#figures", "#inspector", "#toolbar"]) {
            const place = await page.locator(panel).boundingBox();
            assert.ok(
                place.x >= 0 && place.x + place.width <= 360 && place.y + place.height <= 640,
            );
        }
        await button(page, "Close").tap();
        await page.locator("#inspector").waitFor({ state: "hidden" });
        await slide(page, { x, y }, { x, y: y - 150 });
        await until(async () => (await where(client, "crate"))[1] > 0.8);
    },

    async "two tabs play in the playground over TLS"(t, browser) {
        const { cert, flags } = certificate();
        const server = await serve(t, "playground", ...flags);
        const client = await witness(t, server, { ca: readFileSync(cert, "utf8") });
        const small = { viewport: { width: 480, height: 320 } };
        const ann = await visit(t, browser, `${server.page}${FAST}&player=ann`, small);
        await shows(ann, "#status", "Playing as ann");
        const bob = await visit(t, browser, `${server.page}${FAST}&player=<b>bob`, PHONE);
        await shows(bob, "#status", "Playing as <b>bob");
        await shows(ann, "#labels", "<b>bob");
        await shows(bob, "#labels", "ann");
        await keepScreenshot(bob, "playing");

        const shownZ = (page, name) => page.evaluate((body) => client.find(body).position[2], name);
        await ann.keyboard.down("s");
        await until(async () => (await shownZ(bob, "player.ann")) > 13);
        await ann.keyboard.up("s");
        const stick = await bob.locator("#stick").boundingBox();
        const middle = { x: stick.x + 64, y: stick.y + 64 };
        const lift = await slide(bob, middle, { x: middle.x, y: middle.y - 50 });
        await until(async () => (await shownZ(ann, "player.<b>bob")) < 11);
        await lift();

        const heights = [];
        const watch = setInterval(() => heights.push(where(client, "player.ann")), 20);
        t.after(() => clearInterval(watch));
        await until(async () => {
            await ann.keyboard.press("Space");
            return (await Promise.all(heights.splice(0))).some(([, y]) => y > 1.3);
        });
        clearInterval(watch);
        await Promise.all(heights);
        assert.ok(await ann.evaluate(() => client.play.predicted));
    },

    async "a page follows its world through a cluster, and outlives its server"(t, browser) {
        const flags = await cluster(t);
        const gate = await serve(t, ...flags, "--max-worlds=1");
        const home = await serve(t, ...flags);
        ctl("create-world", "match", "playground", "--server", gate.address);
        await serve(t, ...flags);
        const small = { viewport: { width: 320, height: 240 } };
        const ann = await visit(t, browser, `${gate.page}${FAST}&world=match&player=ann`, small);
        await shows(ann, "#status", "Playing as ann");
        const avatar = () => ann.evaluate(() => client.info.avatar);
        const before = await avatar();
        await gate.stop();
        await home.stop();
        await until(() => ann.evaluate(() => client.info.reconnects > 0));
        assert.equal(await avatar(), before);
    },
};

/** Puts a finger down and moves it. Gives a function that lifts it. */
async function slide(page, from, to) {
    const session = await page.context().newCDPSession(page);
    const touch = (type, ...touchPoints) =>
        session.send("Input.dispatchTouchEvent", { type, touchPoints });
    await touch("touchStart", from);
    await touch("touchMove", to);
    return () => touch("touchEnd");
}

test("the viewer", async (t) => {
    const browser = await launch();
    t.after(() => browser.close());
    for (const [name, run] of Object.entries(CASES)) {
        if (name.includes(process.argv[2] ?? "")) {
            await t.test(name, (each) => run(each, browser));
        }
    }
});
