import * as THREE from "three";
import type { Body, Frame } from "../../src/cairn.js";
import type { Batches, Instance } from "../render/batches.js";
import { boundsOf, type Part, partsOf } from "./models.js";
import { Palette, type Role, tinted } from "./palette.js";

/** Ground is a static body at least this many metres wide, level, and not too tall for its width. */
const GROUND_WIDTH = 6;
const TERRAIN_RELIEF = 0.5;
const SLAB_RELIEF = 0.15;
const SLEEP_FADE_SECONDS = 0.35;
const ONE = new THREE.Vector3(1, 1, 1);

const position = new THREE.Vector3();
const rotation = new THREE.Quaternion();
const matrix = new THREE.Matrix4();

/** A body as it is drawn. */
export class Drawn {
    body: Body;
    readonly role: Role;
    /** In the body's frame. */
    readonly bounds: THREE.Box3;
    readonly position = new THREE.Vector3();
    readonly rotation = new THREE.Quaternion();
    readonly parts: readonly Part[];
    readonly color: THREE.Color;
    instances: Instance[] = [];
    isTransparent: boolean;
    tint: number;

    constructor(body: Body, palette: Palette) {
        this.body = body;
        this.parts = partsOf(body.definition.shape, String(body.shapeHash));
        this.bounds = boundsOf(this.parts);
        this.role = this.#findRole();
        this.color = palette.colorOf(body, this.role);
        this.isTransparent = this.role === "sensor";
        this.tint = Number(this.looksAsleep);
    }

    /** A character that stands still keeps its colour, by which players know each other. */
    get looksAsleep(): boolean {
        return this.body.asleep && this.role === "dynamic" && !this.body.definition.character;
    }

    /** From the body's frame to the world's. */
    get matrix(): THREE.Matrix4 {
        return new THREE.Matrix4().compose(this.position, this.rotation, ONE);
    }

    get worldBounds(): THREE.Box3 {
        return this.bounds.clone().applyMatrix4(this.matrix);
    }

    place(): void {
        this.position.fromArray(this.body.position);
        this.rotation.fromArray(this.body.rotation);
        this.parts.forEach((part, index) => {
            position.copy(part.position).applyQuaternion(this.rotation).add(this.position);
            rotation.multiplyQuaternions(this.rotation, part.rotation);
            const instance = this.instances[index];
            instance.batch.place(
                instance,
                matrix.compose(position, rotation, part.scale),
                rotation,
            );
        });
    }

    paint(isSelected: boolean): void {
        const color = this.tint > 0 ? tinted(this.color, this.tint) : this.color;
        for (const instance of this.instances) {
            instance.batch.paint(instance, color, isSelected);
        }
    }

    #findRole(): Role {
        const { definition, rotation: turn } = this.body;
        if (definition.sensor) {
            return "sensor";
        }
        if (definition.type !== "static") {
            return definition.type === "kinematic" ? "kinematic" : "dynamic";
        }
        const size = this.bounds.getSize(position);
        const width = Math.min(size.x, size.z);
        const relief = definition.shape.type === "mesh" ? TERRAIN_RELIEF : SLAB_RELIEF;
        const isFlat = width >= GROUND_WIDTH && size.y <= relief * width;
        const isLevel = Math.hypot(turn[0], turn[2]) < 0.02;
        return isFlat && isLevel && this.parts.length === 1 ? "ground" : "scenery";
    }
}

/** Keeps the batches in step with the client's frames, at a cost that follows what has changed. */
export class Bodies {
    readonly all = new Map<number, Drawn>();
    readonly characters = new Set<Drawn>();
    /** Grows whenever the picture would change. */
    revision = 0;
    readonly #batches: Batches;
    readonly #palette = new Palette();
    readonly #fading = new Set<Drawn>();
    readonly #grounds = new Set<Drawn>();
    readonly #walls = new Set<Drawn>();
    #selected: number | undefined;

    constructor(batches: Batches) {
        this.#batches = batches;
    }

    get hasGround(): boolean {
        return this.#grounds.size > 0;
    }

    get selected(): Drawn | undefined {
        return this.all.get(this.#selected ?? 0);
    }

    select(id: number | undefined): void {
        this.selected?.paint(false);
        this.#selected = id;
        this.selected?.paint(true);
        this.revision++;
    }

    update(frame: Frame, seconds: number): void {
        for (const id of frame.removed) {
            this.#remove(this.all.get(id));
        }
        for (const body of frame.changed) {
            const known = this.all.get(body.id);
            if (known?.body.definition === body.definition) {
                known.body = body;
                known.place();
                if (known.tint !== Number(known.looksAsleep)) {
                    this.#fading.add(known);
                }
            } else {
                this.#remove(known);
                this.#add(body);
            }
        }
        this.revision += frame.removed.length + frame.changed.length + this.#fading.size;
        for (const drawn of this.#fading) {
            drawn.tint = drawn.looksAsleep
                ? Math.min(drawn.tint + seconds / SLEEP_FADE_SECONDS, 1)
                : 0;
            drawn.paint(drawn === this.selected);
            if (drawn.tint === Number(drawn.looksAsleep)) {
                this.#fading.delete(drawn);
            }
        }
    }

    /** Makes the boxes see-through that stand between the eye and what it looks at. */
    fadeWalls(eye: THREE.Vector3, target: THREE.Vector3): void {
        const distance = eye.distanceTo(target);
        const sight = new THREE.Ray(target, eye.clone().sub(target).normalize());
        for (const wall of this.#walls) {
            const reach = wall.parts[0].scale.length();
            const isNear = reach > 0.15 * distance && sight.distanceToPoint(wall.position) < reach;
            const hides = isNear && crosses(wall, sight, distance);
            if (hides !== wall.isTransparent) {
                wall.isTransparent = hides;
                this.#hide(wall);
                this.#show(wall);
                this.revision++;
            }
        }
    }

    #add(body: Body): void {
        const drawn = new Drawn(body, this.#palette);
        this.all.set(body.id, drawn);
        this.#show(drawn);
        if (body.definition.character) {
            this.characters.add(drawn);
        } else if (drawn.role === "ground") {
            this.#grounds.add(drawn);
        } else if (body.definition.shape.type === "box" && /scenery|kinematic/.test(drawn.role)) {
            this.#walls.add(drawn);
        }
    }

    #remove(drawn: Drawn | undefined): void {
        if (drawn) {
            this.#hide(drawn);
            this.all.delete(drawn.body.id);
            for (const set of [this.characters, this.#grounds, this.#walls, this.#fading]) {
                set.delete(drawn);
            }
        }
    }

    #show(drawn: Drawn): void {
        const opaque = drawn.role === "ground" ? "GRIDDED" : "SOLID";
        const finish = drawn.isTransparent ? "TRANSPARENT" : opaque;
        drawn.instances = drawn.parts.map(({ model }) => this.#batches.add(model, finish));
        drawn.place();
        drawn.paint(drawn === this.selected);
    }

    #hide(drawn: Drawn): void {
        for (const instance of drawn.instances) {
            this.#batches.remove(instance);
        }
    }
}

/** Whether the ray enters the body's bounds from outside, within the distance. */
function crosses({ bounds, matrix: toWorld }: Drawn, ray: THREE.Ray, distance: number): boolean {
    const local = ray.clone().applyMatrix4(toWorld.invert());
    const entry = !bounds.containsPoint(local.origin) && local.intersectBox(bounds, position);
    return !!entry && entry.distanceTo(local.origin) < distance;
}
