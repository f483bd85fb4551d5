import { CairnError } from "./error.js";

/** A server as the C library names it, and the WebSocket that stands for that. */
export class Address {
    readonly server: string;
    readonly #url: URL;
    readonly #hostAndPort: string;

    /** A URL with no path means /stream. In a page it may be relative. */
    constructor(given: string | URL) {
        const url = parse(given);
        const isTls = url.protocol === "wss:" || url.protocol === "https:";
        url.protocol = isTls ? "wss:" : "ws:";
        url.pathname = url.pathname === "/" ? "/stream" : url.pathname;
        url.hash = "";
        this.#url = url;
        this.#hostAndPort = `${url.hostname}:${url.port || (isTls ? 443 : 80)}`;
        this.server = (isTls ? "tls://" : "") + this.#hostAndPort;
    }

    /** The given path belongs to the given server, and not to one that the client is sent on to. */
    urlOf(hostAndPort: string, isTls: boolean): string {
        return hostAndPort === this.#hostAndPort
            ? this.#url.href
            : `${isTls ? "wss" : "ws"}://${hostAndPort}/stream`;
    }
}

function parse(given: string | URL): URL {
    const refusal = new CairnError(
        "bad_request",
        `"${given}" is not a server's URL, such as ws://127.0.0.1:7447`,
    );
    let url: URL;
    try {
        url = new URL(given, String(given).startsWith("/") ? location.href : undefined);
    } catch {
        throw refusal;
    }
    if (!/^(ws|http)s?:$/.test(url.protocol)) {
        throw refusal;
    }
    return url;
}
