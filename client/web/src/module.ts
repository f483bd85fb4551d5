import { Decoder, encode } from "@msgpack/msgpack";
import gzipped from "cairn.wasm.gz";
import { CairnError } from "./error.js";
import type { Link } from "./link.js";

type Pointer = number;

/** wasm/module.h describes these. */
interface Exports {
    memory: WebAssembly.Memory;
    _initialize(): void;
    create(): Pointer;
    reserve(web: Pointer, size: number): Pointer;
    connect(web: Pointer): number;
    setToken(web: Pointer): number;
    input(web: Pointer): number;
    send(web: Pointer): number;
    setFocus(web: Pointer): number;
    poll(web: Pointer): number;
    statusKey(web: Pointer): number;
    codeName(code: number): Pointer;
    info(web: Pointer): Pointer;
    play(web: Pointer): Pointer;
    nextReply(web: Pointer): Pointer;
    nextEvent(web: Pointer, shown: number): Pointer;
    raycast(web: Pointer): Pointer;
    sample(web: Pointer): Pointer;
}

type Report = "info" | "play" | "nextReply" | "nextEvent" | "raycast";

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

const decoder = new Decoder();

/** wasi-libc's stdio imports a few system calls, which the library never makes. 52 is ENOSYS. */
const NO_SYSTEM = new Proxy({}, { get: () => () => 52 });

let compiled: Promise<WebAssembly.Module> | undefined;

async function compile(): Promise<WebAssembly.Module> {
    const stream = new Blob([gzipped]).stream().pipeThrough(new DecompressionStream("gzip"));
    return WebAssembly.compile(await new Response(stream).arrayBuffer());
}

/** One instance of the C library, which holds one client. Dropping it frees all its memory. */
export class Module {
    #exports!: Exports;
    #web: Pointer = 0;
    #link: Link | undefined;

    static async load(openLink: (address: string, isTls: boolean) => Link): Promise<Module> {
        const self = new Module();
        compiled ??= compile();
        const instance = await WebAssembly.instantiate(await compiled, {
            host: self.#imports(openLink),
            wasi_snapshot_preview1: NO_SYSTEM,
        });
        self.#exports = instance.exports as unknown as Exports;
        self.#exports._initialize();
        self.#web = checked(self.#exports.create());
        return self;
    }

    /** Gives the name of the code. */
    call(name: "connect" | "setToken" | "input", argument: object): string {
        this.#pass(argument);
        return this.#codeName(this.#exports[name](this.#web));
    }

    /** Gives the request's number, or the name of a code. */
    request(name: "send" | "setFocus", argument: object): number | string {
        this.#pass(argument);
        const request = this.#exports[name](this.#web);
        return request > 0 ? request : this.#codeName(-request);
    }

    /** Gives the seconds until the next. */
    poll(): number {
        return this.#exports.poll(this.#web);
    }

    statusKey(): number {
        return this.#exports.statusKey(this.#web);
    }

    report<T>(name: Report, argument: object | boolean = false): T | undefined {
        if (typeof argument === "object") {
            this.#pass(argument);
        }
        const [start, size] = this.#result(this.#exports[name](this.#web, Number(!!argument)));
        return size > 0 ? this.decode<T>(start, size) : undefined;
    }

    /** Valid until the next call. */
    sample(): Float64Array {
        const [start, size] = this.#result(this.#exports.sample(this.#web));
        return new Float64Array(this.#exports.memory.buffer, start, size / 8);
    }

    /** From a copy, since binary values would point into the bytes. */
    decode<T>(start: Pointer, size: number): T {
        return decoder.decode(this.#bytes(start, size).slice()) as T;
    }

    close(): void {
        this.#link?.close();
    }

    /** client/lib/platform/web/host.h describes these. */
    #imports(openLink: (address: string, isTls: boolean) => Link): WebAssembly.ModuleImports {
        return {
            now: () => performance.now() / 1000,
            random: () => Math.floor(Math.random() * 2 ** 32),
            open: (address: Pointer, isTls: number) => {
                this.#link = openLink(this.#text(address), isTls !== 0);
            },
            hasOpened: () => this.#link?.hasOpened,
            hasEnded: (cause: Pointer, capacity: number) => {
                const ending = this.#link?.ending;
                if (ending !== undefined) {
                    const room = this.#bytes(cause, capacity).fill(0).subarray(0, -1);
                    new TextEncoder().encodeInto(ending, room);
                }
                return ending !== undefined;
            },
            read: (into: Pointer, size: number) => this.#link?.read(this.#bytes(into, size)),
            send: (from: Pointer, size: number) => this.#link?.send(this.#bytes(from, size)),
            close: () => this.close(),
        };
    }

    /** Each view is new, because the old ones end when the memory grows. */
    #bytes(start: Pointer, size?: number): Uint8Array {
        return new Uint8Array(this.#exports.memory.buffer, start >>> 0, size);
    }

    #text(start: Pointer): string {
        const rest = this.#bytes(start);
        return utf8.decode(rest.subarray(0, rest.indexOf(0)));
    }

    #codeName(code: number): string {
        return this.#text(this.#exports.codeName(code));
    }

    #pass(argument: object): void {
        let bytes: Uint8Array;
        try {
            bytes = encode(argument, { ignoreUndefined: true });
        } catch (error) {
            throw new CairnError("bad_request", `cannot send that: ${(error as Error).message}`);
        }
        this.#bytes(checked(this.#exports.reserve(this.#web, bytes.length))).set(bytes);
    }

    #result(bytes: Pointer): Uint32Array {
        return new Uint32Array(this.#exports.memory.buffer, checked(bytes), 2);
    }
}

function checked(pointer: Pointer): Pointer {
    if (pointer === 0) {
        throw new CairnError("no_memory", "out of memory");
    }
    return pointer >>> 0;
}
