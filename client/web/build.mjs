// node build.mjs MODULE.wasm SITE: writes the npm package to dist/, and the served files to SITE.
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const [wasm, site] = process.argv.slice(2).map((path) => resolve(path));
const common = { bundle: true, format: "esm", target: "es2022", minify: true, logLevel: "warning" };

/** A bundle carries the licence of what it holds. */
function licenceOf(name) {
    const text = readFileSync(`node_modules/${name}/LICENSE`, "utf8");
    return { js: `/*! This file includes ${name}.\n${text}*/` };
}

/** Makes a bundle import the client, and not hold a second copy. */
const sharedClient = {
    name: "shared client",
    setup(bundler) {
        bundler.onResolve({ filter: /\/cairn\.js$/ }, () => ({
            path: "./cairn.js",
            external: true,
        }));
    },
};

/** The client is one file. Base64 would spoil a later gzip of the module, so that comes first. */
const embeddedModule = {
    name: "embedded module",
    setup(bundler) {
        bundler.onResolve({ filter: /^cairn\.wasm\.gz$/ }, () => ({ path: wasm }));
        bundler.onLoad({ filter: /\.wasm$/ }, () => ({
            contents: gzipSync(readFileSync(wasm), { level: 9 }),
            loader: "binary",
        }));
    },
};

for (const folder of ["dist", site]) {
    rmSync(folder, { recursive: true, force: true });
}
execFileSync("node_modules/.bin/tsc", ["-p", "tsconfig.package.json"], { stdio: "inherit" });
await build({
    ...common,
    entryPoints: ["src/cairn.ts"],
    outdir: "dist",
    plugins: [embeddedModule],
    footer: licenceOf("@msgpack/msgpack"),
});
await build({
    ...common,
    entryPoints: ["src/node.ts"],
    outdir: "dist",
    external: ["ws"],
    plugins: [sharedClient],
});
await build({
    ...common,
    entryPoints: [
        { in: "viewer/main.ts", out: "viewer" },
        { in: "viewer/style.css", out: "viewer" },
        "viewer/index.html",
        "viewer/icon.svg",
    ],
    outdir: site,
    loader: { ".glsl": "text", ".frag": "text", ".html": "copy", ".svg": "copy" },
    plugins: [sharedClient],
    footer: licenceOf("three"),
});
copyFileSync("dist/cairn.js", join(site, "cairn.js"));
