// The JavaScript client: libcairn-client, compiled to WebAssembly, over a WebSocket.
import { Client } from "./client.js";
import { CairnError } from "./error.js";
import type { Options } from "./types.js";

export type * from "./types.js";
export { CairnError, Client };

/** Gives a client at once, which keeps trying. Its "status" events say how that goes. */
export function open(url: string | URL, options: Options = {}): Promise<Client> {
    return Client.open(url, options);
}

/** Resolves at the first whole state, and rejects if the first attempt fails. */
export async function connect(url: string | URL, options: Options = {}): Promise<Client> {
    const client = await open(url, options);
    return new Promise((resolve, reject) => {
        const stop = client.on("status", ({ ready, code, reason }) => {
            if (ready) {
                stop();
                resolve(client);
            } else if (code !== "ok") {
                stop();
                client.close();
                reject(new CairnError(code, reason));
            }
        });
    });
}
