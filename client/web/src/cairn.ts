// The JavaScript client: libcairn-client, compiled to WebAssembly, over a WebSocket.
import { Client } from "./client.js";
import { CairnError } from "./error.js";
import type { Options } from "./types.js";

export type * from "./types.js";
export { CairnError, Client };

/** Seconds. */
const DEFAULT_TIMEOUT = 10;

/** The world exists, and is elsewhere or not yet ready. */
const PASSING_CODES = ["moved", "unavailable"];

/** Gives a client at once, which keeps trying. Its "status" events say how that goes. */
export function open(url: string | URL, options: Options = {}): Promise<Client> {
    return Client.open(url, options);
}

/** Resolves at the first whole state, and rejects if the first attempt fails. */
export async function connect(url: string | URL, options: Options = {}): Promise<Client> {
    const client = await open(url, options);
    const deadline = performance.now() + 1000 * (options.timeout ?? DEFAULT_TIMEOUT);
    return new Promise((resolve, reject) => {
        const stop = client.on("status", ({ ready, state, code, reason }) => {
            const isPassing = state === "reconnecting" && PASSING_CODES.includes(code);
            if (ready) {
                stop();
                resolve(client);
            } else if (code !== "ok" && !(isPassing && performance.now() < deadline)) {
                stop();
                client.close();
                reject(new CairnError(code, reason));
            }
        });
    });
}
