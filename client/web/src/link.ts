import type { Socket } from "./types.js";

/** Bytes. More than this waits in the module, which has a limit and reports it. */
const MAX_UNSENT = 1 << 20;

/** One attempt's WebSocket, as the stream of length-prefixed frames that the module reads. */
export class Link {
    hasOpened = false;
    #cause: string | undefined;
    #socket: Socket | undefined;
    #unread: Uint8Array[] = [];

    /** `wake` is called whenever there is something new. */
    constructor(open: () => Socket, wake: () => void) {
        try {
            this.#socket = open();
        } catch (error) {
            this.#cause = (error as Error).message;
            return;
        }
        this.#socket.binaryType = "arraybuffer";
        for (const type of ["open", "message", "error", "close"] as const) {
            this.#socket.addEventListener(type, (event) => {
                if (this.#socket) {
                    this.#note(event);
                    wake();
                }
            });
        }
    }

    /** Why it ended, once all that it brought has been read. */
    get ending(): string | undefined {
        return this.#unread.length === 0 ? this.#cause : undefined;
    }

    read(into: Uint8Array): number {
        let size = 0;
        while (size < into.length && this.#unread.length > 0) {
            const next = this.#unread[0];
            const part = next.subarray(0, into.length - size);
            into.set(part, size);
            size += part.length;
            if (part.length === next.length) {
                this.#unread.shift();
            } else {
                this.#unread[0] = next.subarray(part.length);
            }
        }
        return size;
    }

    send(message: Uint8Array): boolean {
        if (!this.#socket || this.#cause || this.#socket.bufferedAmount > MAX_UNSENT) {
            return false;
        }
        this.#socket.send(message.slice());
        return true;
    }

    close(): void {
        const socket = this.#socket;
        this.#socket = undefined;
        socket?.close();
    }

    #note(event: { type: string; data?: unknown; message?: string }): void {
        if (event.type === "open") {
            this.hasOpened = true;
        } else if (event.type !== "message") {
            // A browser does not tell a page why a WebSocket failed.
            this.#cause ??=
                event.message ||
                (this.hasOpened
                    ? "the server closed the connection"
                    : "the server is down, is not trusted, or does not let this page in");
        } else if (event.data instanceof ArrayBuffer) {
            const length = new Uint8Array(4);
            new DataView(length.buffer).setUint32(0, event.data.byteLength);
            this.#unread.push(length, new Uint8Array(event.data));
        } else {
            this.#cause ??= "it sent text, so it is not a Cairn server";
        }
    }
}
