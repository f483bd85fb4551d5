// Units are metres, kilograms, seconds and radians, and y is up. Keys that come from the server keep
// their names on the wire.

export type Vector = readonly [x: number, y: number, z: number];
export type Rotation = readonly [x: number, y: number, z: number, w: number];
export type Triangle = readonly [number, number, number];

/** It comes within a coarser mesh, which stands in for it. */
export interface Heightfield {
    /** Point (i, k) is at x = i * cell and z = k * cell. */
    cell: number;
    columns: number;
    /** Rows of 16 bits each, little-endian. A point's y is base + height * sample / 65535. */
    samples: Uint8Array;
    base: number;
    height: number;
}

export type Shape =
    | { type: "sphere"; radius: number }
    | { type: "box"; size: Vector }
    | { type: "capsule" | "cylinder"; radius: number; length: number }
    | { type: "hull"; points: Vector[]; triangles: Triangle[] }
    | { type: "mesh"; vertices: Vector[]; triangles: Triangle[]; heightfield?: Heightfield }
    | { type: "compound"; children: { shape: Shape; position?: Vector; rotation?: Rotation }[] };

/** What a body is, as opposed to where it is. */
export interface Definition {
    readonly type: "dynamic" | "static" | "kinematic";
    readonly shape: Shape;
    readonly name?: string;
    /** "#rrggbb" */
    readonly color?: string;
    readonly sensor?: boolean;
    /** A player's name. */
    readonly owner?: string;
    readonly character?: Readonly<Record<string, number>>;
    readonly data?: unknown;
    readonly [key: string]: unknown;
}

/** A body that has not changed is the same object in the next frame, and so is its definition. */
export interface Body {
    readonly id: number;
    readonly name: string | undefined;
    readonly position: Vector;
    readonly rotation: Rotation;
    readonly asleep: boolean;
    readonly definition: Definition;
    /** The same for equal shapes: a key for a cache of meshes. */
    readonly shapeHash: number;
}

/** The world at one moment. Later samples leave it as it is. */
export interface Frame {
    /** The world time shown. It never runs backwards within an epoch. */
    readonly time: number;
    readonly tick: number;
    readonly epoch: number;
    /** In no fixed order. */
    readonly bodies: readonly Body[];
    /** Those that differ from the previous sample's, or are new. */
    readonly changed: readonly Body[];
    /** The ids of the previous sample's bodies that are gone. */
    readonly removed: readonly number[];
    /** Counts of dynamic bodies. */
    readonly awake: number;
    readonly asleep: number;
    readonly paused: boolean;
    /** It waits for a state that is late. */
    readonly held: boolean;
    /** It does not follow smoothly from the previous sample. */
    readonly cut: boolean;
}

/** The part of a WebSocket that the client uses. */
export type Socket = Pick<WebSocket, "binaryType" | "bufferedAmount" | "close"> & {
    send(message: Uint8Array<ArrayBuffer>): void;
    addEventListener(
        type: "open" | "message" | "error" | "close",
        listener: (event: { type: string; data?: unknown; message?: string }) => void,
    ): void;
};

/** The bodies within `radius` of a position or a body. With neither, of a player's avatar. */
export interface Focus {
    radius: number;
    position?: Vector;
    /** An id or a name. */
    body?: number | string;
}

export interface Options {
    /** A function is asked at the start, and for a fresh token after each lost or refused link. */
    token?: string | (() => string | undefined | Promise<string | undefined>);
    /** The name to play under, where no token gives one. */
    player?: string;
    /** The world to join, rather than the default one. */
    world?: string;
    /** Show the player's own body at once. True by default. */
    predict?: boolean;
    /** By default, the whole world. */
    focus?: Focus;
    /** Bytes a second. Far bodies come less often, to fit. */
    budget?: number;
    /** States a second to ask for. By default, the server's send rate. */
    rate?: number;
    /** Seconds of silence after which the link counts as dead. 10 by default. */
    timeout?: number;
    /** Seconds by which frames may trail at most. By default, as needed. */
    maxDelay?: number;
    /** False ends the client at the first lost connection. */
    reconnect?: boolean;
    /** False keeps no bodies, for game logic that needs only commands and events. */
    states?: boolean;
    /** Give commands the last frame's `epoch`, so that none can outlive a reset. */
    stampEpoch?: boolean;
    /** Makes the WebSocket for each attempt. */
    openSocket?: (url: string) => Socket;
}

export interface Welcome {
    readonly role?: "view" | "play" | "control";
    readonly can_command: boolean;
    readonly client: number;
    readonly tick_rate: number;
    readonly features: readonly string[];
    readonly player?: string;
    readonly avatar?: number;
    readonly [key: string]: unknown;
}

export interface Info {
    /** The last three are final, though a fresh token mends a refused one. */
    readonly state: "connecting" | "connected" | "reconnecting" | "refused" | "failed" | "closed";
    /** Why it is not connected, as in CairnError; otherwise "ok". */
    readonly code: string;
    /** The same in one line; otherwise "". */
    readonly reason: string;
    /** It is connected, and has a whole state. */
    readonly ready: boolean;
    /** The last one. */
    readonly welcome?: Welcome;
    /** Seconds until the next attempt. */
    readonly retryIn: number;
    /** Those that have failed in a row. */
    readonly attempts: number;
    readonly reconnects: number;
    /** Of the newest state, which is ahead of what is shown. */
    readonly epoch: number;
    readonly tick: number;
    readonly sendRate: number;
    readonly bytesReceived: number;
    readonly bytesPerSecond: number;
    /** 0 until it is known. */
    readonly roundTrip: number;
    /** Seconds by which frames trail the fastest possible arrival. */
    readonly delay: number;
    readonly jitter: number;
    /** Seconds of the world that have arrived and are not yet shown. */
    readonly buffered: number;
    /** Times that the server dropped time while this client watched, and how much. */
    readonly stalls: number;
    readonly droppedSeconds: number;
}

export interface Input {
    /** A share of the character's speed, in the world. y is ignored. */
    direction?: Vector;
    jump?: boolean;
    /** Radians about y. */
    facing?: number;
    /** A character that the player owns. By default, its avatar. */
    body?: number;
}

export interface Play {
    /** The body that the inputs move. */
    readonly body?: number;
    /** The body that it stands on. */
    readonly ground?: number;
    readonly predicted: boolean;
    /** The server's newest report, which is exact and a round trip behind. */
    readonly serverPosition: Vector;
    readonly velocity: Vector;
    readonly inputs: number;
    readonly inputLatency: number;
    /** Reports that moved the prediction by over 1 mm. */
    readonly corrections: number;
    readonly largestCorrection: number;
}

export interface Ray {
    origin: Vector;
    /** Of any length but zero. */
    direction: Vector;
    distance: number;
    /** A body to pass over. */
    ignore?: number;
    mask?: number;
    sensors?: boolean;
    /** Only bodies of these types. */
    types?: Definition["type"][];
}

export interface Hit {
    readonly body: number;
    readonly point: Vector;
    readonly normal: Vector;
    readonly distance: number;
}

export interface Command<Op extends string = string> {
    op: Op;
    [key: string]: unknown;
}

/** The results of the commonest commands. */
export interface Results {
    spawn: { ids: number[] };
    add_joint: { id: number };
    get: Pick<Body, "id" | "name" | "position" | "rotation" | "asleep"> & {
        velocity: Vector;
        angular_velocity: Vector;
    };
    describe: { id: number; mass: number; body: Record<string, unknown> };
    raycast: { hit: false } | ({ hit: true; name?: string } & Hit);
    shape_cast: Results["raycast"];
    overlap: { bodies: number[]; more: boolean };
    status: {
        tick: number;
        time: number;
        paused: boolean;
        bodies: number;
        gravity: Vector;
        [key: string]: unknown;
    };
}

export type Result<Op extends string> = Op extends keyof Results
    ? Results[Op]
    : Record<string, unknown>;

/** An event as the server sent it, with its world `time`. The type "lost" marks a gap. */
export interface WorldEvent {
    readonly type: string;
    readonly tick?: number;
    readonly time?: number;
    readonly [key: string]: unknown;
}

export interface Events {
    /** The state, its reason or the readiness has changed. */
    status: Info;
    /** A subscribed event, as soon as it arrives: for game logic. */
    event: WorldEvent;
    /** The same event, from the sample that reaches its time: for sounds and effects. */
    shown: WorldEvent;
}
