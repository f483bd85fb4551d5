import { Address } from "./address.js";
import { cFocus, checkVector, cString } from "./arguments.js";
import { CairnError } from "./error.js";
import { Frames } from "./frames.js";
import { Link } from "./link.js";
import { Module } from "./module.js";
import type {
    Body,
    Command,
    Events,
    Focus,
    Frame,
    Hit,
    Info,
    Input,
    Options,
    Play,
    Ray,
    Result,
    WorldEvent,
} from "./types.js";

/** Milliseconds. When nothing samples, as in a hidden tab, the client does, so no states pile up. */
const UNWATCHED_INTERVAL = 1000;

/** In the order of cairn_client_body_type. */
const BODY_TYPES = ["dynamic", "static", "kinematic"];

const RULES = {
    setFocus: "a focus needs a radius above 0, and a place or a name that a world could hold",
    send: 'a command must be a map with no "type" or "request", and its text valid Unicode',
};

const WHY_UNSENT: Record<string, string> = {
    unsupported: "the server is of an earlier release, and cannot do that",
    disconnected: "the client is not connected",
    limit: "too many commands are waiting",
};

interface Reply {
    request: number;
    code: string;
    message: string;
    result?: object;
}

interface Pending {
    resolve(result: never): void;
    reject(error: CairnError): void;
}

/** A connection to one world. It polls, acknowledges and reconnects by itself until it is closed. */
export class Client {
    #module!: Module;
    readonly #token: Options["token"];
    readonly #frames = new Frames();
    readonly #pending = new Map<number, Pending>();
    readonly #listeners = new Map<keyof Events, Set<(value: never) => void>>();
    #timer: ReturnType<typeof setTimeout> | undefined;
    #statusKey = -1;
    #sampledAt = performance.now();
    #isClosed = false;
    #lastToken: string | undefined;
    #isRenewing = false;

    private constructor(options: Options) {
        this.#token = options.token;
    }

    /** @internal */
    static async open(url: string | URL, options: Options): Promise<Client> {
        const address = new Address(url);
        const { token, player, openSocket = (to) => new WebSocket(to), ...settings } = options;
        const client = new Client(options);
        client.#module = await Module.load(
            (to, isTls) =>
                new Link(
                    () => openSocket(address.urlOf(to, isTls)),
                    () => client.#poll(),
                ),
        );
        client.#lastToken = typeof token === "function" ? await token() : token;
        const code = client.#module.call("connect", {
            ...settings,
            server: cString("server", address.server),
            token: cString("token", client.#lastToken),
            player: cString("player", player),
            world: cString("world", settings.world),
            focus: cFocus(settings.focus),
        });
        if (code !== "ok") {
            throw new CairnError(code, "cannot make a client");
        }
        client.#pollIn(0);
        return client;
    }

    get info(): Info {
        const info = this.#module.report<Info>("info") as Info;
        const reason = "the client was closed";
        return this.#isClosed
            ? { ...info, state: "closed", code: "disconnected", reason, ready: false }
            : info;
    }

    /** The player's body, and figures on its prediction. */
    get play(): Play {
        return this.#module.report<Play>("play") as Play;
    }

    /** What to draw now. Call it once for each picture. */
    sample(): Frame {
        if (!this.#isClosed) {
            this.#advance();
        }
        return this.#frames.take();
    }

    /** A body of the last sample, by id or by name. Finding by name reads every body. */
    find(body: number | string): Body | undefined {
        return this.#frames.find(body);
    }

    /** Casts against the last sample, at once and without the server: for cameras and aiming. */
    raycast(ray: Ray): Hit | undefined {
        checkVector("origin", ray.origin);
        checkVector("direction", ray.direction);
        const types = ray.types?.reduce((bits, type) => bits | (1 << BODY_TYPES.indexOf(type)), 0);
        const { code, ...hit } = this.#module.report("raycast", { ...ray, types }) as Hit & {
            code: string;
        };
        if (code !== "ok") {
            throw new CairnError(code, "a ray needs a direction, and a distance from 0 up");
        }
        return hit.body ? hit : undefined;
    }

    /** Rejects with the server's refusal, or with "disconnected". It is never sent twice. */
    command<Op extends string>(command: Command<Op>): Promise<Result<Op>> {
        return this.#request("send", command);
    }

    /** Moves the focus, for later connections too. With none, it asks for the whole world. */
    async setFocus(focus?: Focus): Promise<void> {
        await this.#request("setFocus", { focus: cFocus(focus) });
    }

    /** Sets the player's input, which holds until the next. A jump is tried once. */
    input(input: Input): void {
        checkVector("direction", input.direction ?? [0, 0, 0]);
        const code = this.#isClosed ? "disconnected" : this.#module.call("input", input);
        if (code === "forbidden") {
            throw new CairnError(code, "only a player has inputs: give `player`, or a play token");
        }
        if (code === "bad_request") {
            throw new CairnError(code, "facing must be a finite number");
        }
    }

    /** For later attempts. A client whose token was refused tries again. */
    setToken(token: string | undefined): void {
        if (this.#module.call("setToken", { token: cString("token", token) }) === "bad_request") {
            throw new CairnError("bad_request", "the token is not valid Unicode");
        }
        this.#lastToken = token;
        this.#pollIn(0);
    }

    /** Gives a function that removes the listener. */
    on<Type extends keyof Events>(type: Type, listener: (value: Events[Type]) => void): () => void {
        if (!["status", "event", "shown"].includes(type)) {
            throw new CairnError("bad_request", `"${type}" is not "status", "event" or "shown"`);
        }
        const listeners = this.#listeners.get(type) ?? new Set();
        this.#listeners.set(type, listeners.add(listener));
        return () => listeners.delete(listener);
    }

    /** Rejects the commands that have no reply yet. The last frame stays. */
    close(): void {
        if (this.#isClosed) {
            return;
        }
        this.#isClosed = true;
        clearTimeout(this.#timer);
        this.#module.close();
        for (const { reject } of this.#pending.values()) {
            reject(new CairnError("disconnected", "the client was closed"));
        }
        this.#pending.clear();
        this.#emit("status", this.info);
    }

    #request<Answer>(call: "send" | "setFocus", argument: object): Promise<Answer> {
        return new Promise((resolve, reject) => {
            const request = this.#isClosed ? "disconnected" : this.#module.request(call, argument);
            if (typeof request === "string") {
                const why = request === "bad_request" ? RULES[call] : WHY_UNSENT[request];
                throw new CairnError(request, why ?? request);
            }
            this.#pending.set(request, { resolve, reject });
        });
    }

    #pollIn(seconds: number): void {
        clearTimeout(this.#timer);
        if (!this.#isClosed) {
            this.#timer = setTimeout(() => this.#poll(), Math.ceil(seconds * 1000));
        }
    }

    /** Each message calls it too, since a hidden tab's timers may wait for a minute. */
    #poll(): void {
        this.#pollIn(this.#module.poll());
        this.#settleReplies();
        this.#emitEvents("event");
        if (performance.now() - this.#sampledAt > UNWATCHED_INTERVAL && !this.#isClosed) {
            this.#advance();
        }
        const key = this.#module.statusKey();
        if (key !== this.#statusKey && !this.#isClosed) {
            this.#statusKey = key;
            this.#noteStatus(this.info);
        }
    }

    #advance(): void {
        this.#sampledAt = performance.now();
        this.#frames.advance(this.#module);
        this.#emitEvents("shown");
    }

    #settleReplies(): void {
        for (;;) {
            const reply = this.#module.report<Reply>("nextReply");
            if (!reply) {
                return;
            }
            const pending = this.#pending.get(reply.request);
            this.#pending.delete(reply.request);
            if (reply.code === "ok") {
                pending?.resolve((reply.result ?? {}) as never);
            } else {
                pending?.reject(new CairnError(reply.code, reply.message));
            }
        }
    }

    #emitEvents(type: "event" | "shown"): void {
        while (!this.#isClosed) {
            const event = this.#module.report<WorldEvent>("nextEvent", type === "shown");
            if (!event) {
                return;
            }
            this.#emit(type, event);
        }
    }

    #noteStatus(info: Info): void {
        if (info.state === "refused" || info.state === "failed") {
            clearTimeout(this.#timer);
        }
        if (info.state === "reconnecting" || info.code === "forbidden") {
            this.#renewToken();
        }
        this.#emit("status", info);
    }

    /** If the function fails, the old token serves, and the next failed attempt asks again. */
    async #renewToken(): Promise<void> {
        if (typeof this.#token !== "function" || this.#isRenewing) {
            return;
        }
        this.#isRenewing = true;
        try {
            const token = await this.#token();
            if (token !== this.#lastToken) {
                this.setToken(token);
            }
        } catch (error) {
            console.error("cairn: cannot get a fresh token:", error);
        } finally {
            this.#isRenewing = false;
        }
    }

    /** A listener's exception is reported as uncaught, and does not stop the client or the rest. */
    #emit<Type extends keyof Events>(type: Type, value: Events[Type]): void {
        for (const listener of [...(this.#listeners.get(type) ?? [])]) {
            try {
                listener(value as never);
            } catch (error) {
                queueMicrotask(() => {
                    throw error;
                });
            }
        }
    }
}
