import type { Module } from "./module.js";
import type { Body, Definition, Frame } from "./types.js";

/** In doubles, as wasm/frames.c writes them. */
const HEADER_SIZE = 9;
const ROW_SIZE = 13;

/** Makes frames from the module's samples, with new objects only for what has changed. */
export class Frames {
    #bodies: Body[] = [];
    readonly #byId = new Map<number, Body>();
    /** Where the module keeps each. It has another address whenever it is another definition. */
    readonly #addresses = new WeakMap<Definition, number>();
    #header: number[] = [];

    // Since the last frame that was taken. A body that came and went meanwhile is in neither.
    readonly #changed = new Set<number>();
    readonly #added = new Set<number>();
    readonly #removed = new Set<number>();
    #cut = false;

    find(body: number | string): Body | undefined {
        return typeof body === "number"
            ? this.#byId.get(body)
            : this.#bodies.find(({ name }) => name === body);
    }

    advance(module: Module): void {
        const data = module.sample();
        this.#header = Array.from(data.subarray(0, HEADER_SIZE));
        const count = data[3];
        const displaced = this.#bodies.splice(count);
        const placed: Body[] = [];
        for (let at = HEADER_SIZE; at < data.length; at += ROW_SIZE) {
            const body = this.#read(module, data, at);
            const before = this.#bodies[data[at]];
            if (before && before.id !== body.id) {
                displaced.push(before);
            }
            this.#bodies[data[at]] = body;
            placed.push(body);
        }
        for (const body of placed) {
            this.#note(body);
        }
        const kept = new Set(displaced.length > 0 ? placed.map(({ id }) => id) : []);
        for (const { id } of displaced.filter(({ id }) => !kept.has(id))) {
            this.#forget(id);
        }
        this.#cut ||= data[8] !== 0;
    }

    take(): Frame {
        const [time = 0, tick = 0, epoch = 0, , awake = 0, asleep = 0, paused, held] = this.#header;
        const frame = {
            time,
            tick,
            epoch,
            bodies: this.#bodies.slice(),
            changed: Array.from(this.#changed, (id) => this.#byId.get(id) as Body),
            removed: [...this.#removed],
            awake,
            asleep,
            paused: !!paused,
            held: !!held,
            cut: this.#cut,
        };
        this.#changed.clear();
        this.#added.clear();
        this.#removed.clear();
        this.#cut = false;
        return frame;
    }

    #note(body: Body): void {
        if (!this.#byId.has(body.id) && !this.#removed.delete(body.id)) {
            this.#added.add(body.id);
        }
        this.#byId.set(body.id, body);
        this.#changed.add(body.id);
    }

    #forget(id: number): void {
        this.#byId.delete(id);
        this.#changed.delete(id);
        if (!this.#added.delete(id)) {
            this.#removed.add(id);
        }
    }

    #read(module: Module, data: Float64Array, at: number): Body {
        const id = data[at + 1];
        const address = data[at + 10];
        let definition = this.#byId.get(id)?.definition;
        if (!definition || this.#addresses.get(definition) !== address) {
            definition = module.decode<Definition>(address, data[at + 11]);
            this.#addresses.set(definition, address);
        }
        return {
            id,
            name: definition.name,
            position: [data[at + 2], data[at + 3], data[at + 4]],
            rotation: [data[at + 5], data[at + 6], data[at + 7], data[at + 8]],
            asleep: data[at + 9] !== 0,
            definition,
            shapeHash: data[at + 12],
        };
    }
}
