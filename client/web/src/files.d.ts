// What build.mjs makes of files that are not scripts.

declare module "cairn.wasm.gz" {
    const bytes: Uint8Array<ArrayBuffer>;
    export default bytes;
}

declare module "*.glsl" {
    const source: string;
    export default source;
}

declare module "*.frag" {
    const source: string;
    export default source;
}
