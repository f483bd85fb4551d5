// Chromium with a software renderer, and what it shows. CHROMIUM names it, if it is not on the PATH.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";
import { PATIENCE_MILLISECONDS, root, scratch } from "./support.mjs";

const { chromium } = createRequire(join(root, "client/web/package.json"))("playwright-core");

export function launch() {
    const found = () => execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" });
    return chromium.launch({
        executablePath: process.env.CHROMIUM ?? found().trim(),
        args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"],
    });
}

/** The test fails if the page throws, breaks its security policy, or loads from elsewhere. */
export async function visit(test, browser, url, options = {}) {
    const screen = { viewport: { width: 640, height: 480 }, deviceScaleFactor: 0.5 }; // few pixels
    const context = await browser.newContext({ ...screen, ignoreHTTPSErrors: true, ...options });
    const page = await context.newPage();
    const faults = [];
    page.setDefaultTimeout(PATIENCE_MILLISECONDS);
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("console", (message) => {
        if (/THREE|Content Security Policy|GL_INVALID/.test(message.text())) {
            faults.push(message.text());
        }
    });
    page.on("request", (request) => {
        if (new URL(request.url()).origin !== new URL(url).origin) {
            faults.push(`loaded ${request.url()}`);
        }
    });
    test.after(async () => {
        await context.close();
        assert.deepEqual(faults, []);
    });
    await page.goto(url);
    return page;
}

export function shows(page, selector, text) {
    return page.locator(selector).filter({ hasText: text }).waitFor();
}

export const button = (page, name) => page.getByRole("button", { name, exact: true });

export function keepScreenshot(page, name) {
    return page.screenshot({ path: join(scratch, `${name}.png`) });
}

/**
 * The picture's pixels for which `test(red, green, blue)` holds: their share of all, and their centre
 * in the window. `test` runs in the page.
 */
export function findPixels(page, test) {
    const measure = (holds) => {
        const source = document.getElementById("picture");
        const { width, height } = source;
        const context = new OffscreenCanvas(width, height).getContext("2d", {
            willReadFrequently: true,
        });
        context.drawImage(source, 0, 0);
        const { data } = context.getImageData(0, 0, width, height);
        let [count, x, y] = [0, 0, 0];
        for (let at = 0; at < width * height; at++) {
            if (holds(data[4 * at], data[4 * at + 1], data[4 * at + 2])) {
                [count, x, y] = [count + 1, x + (at % width), y + Math.floor(at / width)];
            }
        }
        const scale = innerWidth / width / count;
        return { share: count / (width * height), x: x * scale, y: y * scale };
    };
    return page.evaluate(`(${measure})(${test})`);
}
