// The web viewer.
import { type Client, type Focus, type Frame, open } from "../src/cairn.js";
import { Controls } from "./input/controls.js";
import { keepToken, readSettings, reloadWithToken, type Settings, takeToken } from "./link.js";
import { element } from "./panels/dom.js";
import { Figures } from "./panels/figures.js";
import { Inspector } from "./panels/inspector.js";
import { Status, showNotice } from "./panels/status.js";
import { Worlds } from "./panels/worlds.js";
import { View } from "./view.js";

const PANEL_MILLISECONDS = 100;

function useToken(client: Client, token: string | undefined): void {
    if (client.info.code === "forbidden") {
        keepToken(token);
        client.setToken(token || undefined);
    } else if (token) {
        reloadWithToken(token);
    }
}

function run(client: Client, settings: Settings): void {
    const { world } = settings;
    const view = new View(client, settings);
    const status = new Status((token) => useToken(client, token));
    const figures = new Figures(world ?? location.host);
    const inspector = new Inspector(client);
    const worlds = new Worlds(client, world ?? "default");
    const controls = new Controls(client, view, {
        token: () => status.askForToken(),
        worlds: () => worlds.open(),
    });
    client.on("status", ({ state, code }) => {
        if (state === "refused" && code === "forbidden") {
            keepToken(undefined); // a reload then watches without it, where that is allowed
        }
    });
    addEventListener("hashchange", () => useToken(client, takeToken()));

    let frame: Frame | undefined;
    let sampledAt = performance.now();
    let panelsAt = 0;
    client.on("status", (info) => status.update(info, frame));
    const draw = () => {
        const now = performance.now();
        const seconds = (now - sampledAt) / 1000;
        sampledAt = now;
        controls.update(frame, seconds);
        frame = client.sample();
        view.update(frame, seconds);
        if (now >= panelsAt) {
            panelsAt = Math.max(panelsAt + PANEL_MILLISECONDS, now);
            const { info } = client;
            status.update(info, frame);
            figures.update(info, frame, now / 1000);
            inspector.update(view.bodies.selected?.body);
        }
        requestAnimationFrame(draw);
    };
    requestAnimationFrame(draw);
}

let client: Client | undefined;
try {
    const settings = readSettings();
    const { player, world, radius, budget } = settings;
    const focus: Focus | undefined =
        radius === undefined ? undefined : { radius, position: player ? undefined : [0, 0, 0] };
    document.title = [player, world, "Cairn"].filter(Boolean).join(" · ");
    client = await open(new URL("stream", location.href), {
        token: takeToken(),
        player,
        world,
        focus,
        budget,
    });
    Object.assign(globalThis, { client }); // for the browser's console
    run(client, settings);
} catch (error) {
    client?.close();
    element("toolbar").hidden = element("figures").hidden = true;
    showNotice("The viewer cannot start", `It needs WebGL 2 and WebAssembly. ${error}`);
}
