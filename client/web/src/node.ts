// The package's entry in Node, whose own WebSocket is missing before version 22 and takes no `ca`.
import { WebSocket } from "ws";
import * as cairn from "./cairn.js";

export * from "./cairn.js";

export interface Options extends cairn.Options {
    /** PEM certificates to trust, in place of Node's. */
    ca?: string;
}

function withSocket({ ca, ...options }: Options): cairn.Options {
    return { openSocket: (url) => new WebSocket(url, { ca }) as cairn.Socket, ...options };
}

export function open(url: string | URL, options: Options = {}): Promise<cairn.Client> {
    return cairn.open(url, withSocket(options));
}

export function connect(url: string | URL, options: Options = {}): Promise<cairn.Client> {
    return cairn.connect(url, withSocket(options));
}
