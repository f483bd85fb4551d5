import * as THREE from "three";
import type { Client, Vector } from "../../src/cairn.js";
import type { Batches, Instance } from "../render/batches.js";
import type { Bodies, Drawn } from "./bodies.js";
import { BALL, CYLINDER, type Model } from "./models.js";

const CHECK_MILLISECONDS = 1000;
const MAX_JOINTS = 5000;
const METAL = new THREE.Color(0x3d4452);

interface Joint {
    id: number;
    type: string;
    a: number;
    b?: number;
    local_anchor_a: Vector;
    local_anchor_b: Vector;
    local_axis?: Vector;
}

type Page = { joints: Joint[]; more: boolean; revision: number };

/** Draws joints as dark rods, pins and knobs. They are not in the stream, so it asks for them. */
export class Joints {
    readonly #client: Client;
    readonly #bodies: Bodies;
    readonly #batches: Batches;
    readonly #pools = new Map<Model, { instances: Instance[]; used: number }>();
    #joints: Joint[] = [];
    #version = "";
    #drawnRevision = -1;
    #checkAt = 0;

    constructor(client: Client, bodies: Bodies, batches: Batches) {
        this.#client = client;
        this.#bodies = bodies;
        this.#batches = batches;
    }

    update(): void {
        if (performance.now() >= this.#checkAt) {
            this.#checkAt = Infinity;
            this.#fetch()
                .catch(() => {}) // the next check tries again
                .then(() => {
                    this.#checkAt = performance.now() + CHECK_MILLISECONDS;
                });
        }
        if (this.#drawnRevision !== this.#bodies.revision) {
            this.#drawnRevision = this.#bodies.revision;
            this.#joints.forEach(this.#draw, this);
            for (const pool of this.#pools.values()) {
                for (const spare of pool.instances.splice(pool.used)) {
                    this.#batches.remove(spare);
                }
                pool.used = 0;
            }
        }
    }

    /** First asks for an empty page, which costs the server nothing, to read the revision. */
    async #fetch(): Promise<void> {
        const ask = (after?: number) =>
            this.#client.command({ op: "joints", after }) as Promise<Page>;
        const { revision } = await ask(this.#joints.at(-1)?.id);
        const version = `${this.#client.info.epoch} ${revision}`;
        if (version === this.#version) {
            return;
        }
        const joints: Joint[] = [];
        for (let more = true; more && joints.length < MAX_JOINTS; ) {
            const page = await ask(joints.at(-1)?.id);
            joints.push(...page.joints.slice(0, MAX_JOINTS - joints.length));
            more = page.more && page.joints.length > 0;
        }
        this.#bodies.revision += this.#joints.length + joints.length;
        this.#joints = joints;
        this.#version = version;
    }

    #draw(joint: Joint): void {
        const a = this.#bodies.all.get(joint.a);
        const b = this.#bodies.all.get(joint.b ?? 0);
        if (!a || (joint.b && !b)) {
            return;
        }
        const reach = (drawn: Drawn) => drawn.bounds.min.distanceTo(drawn.bounds.max) / 2;
        const radius = Math.min(0.05 * reach(a), 0.05 * reach(b ?? a), 0.08);
        const onA = new THREE.Vector3(...joint.local_anchor_a).applyMatrix4(a.matrix);
        const onB = new THREE.Vector3(...joint.local_anchor_b).applyMatrix4(
            b?.matrix ?? new THREE.Matrix4(),
        );
        this.#rod(onA, onB, radius);
        for (const [drawn, anchor] of [
            [a, onA],
            [b, onB],
        ] as const) {
            if (drawn?.role === "dynamic") {
                this.#rod(drawn.position, anchor, radius);
            }
        }
        if (joint.local_axis && ["hinge", "slider", "wheel"].includes(joint.type)) {
            const half = new THREE.Vector3(...joint.local_axis).applyQuaternion(a.rotation);
            half.multiplyScalar(7 * radius);
            this.#rod(onB.clone().sub(half), onB.clone().add(half), 1.6 * radius);
        } else {
            this.#put(BALL, onB, new THREE.Quaternion(), 2.2 * radius, 2.2 * radius);
        }
    }

    #rod(from: THREE.Vector3, to: THREE.Vector3, radius: number): void {
        const length = from.distanceTo(to);
        if (length > radius) {
            const along = to.clone().sub(from).divideScalar(length);
            const turn = new THREE.Quaternion().setFromUnitVectors(
                THREE.Object3D.DEFAULT_UP,
                along,
            );
            this.#put(CYLINDER, from.clone().lerp(to, 0.5), turn, radius, length / 2);
        }
    }

    #put(
        model: Model,
        at: THREE.Vector3,
        turn: THREE.Quaternion,
        radius: number,
        halfLength: number,
    ): void {
        const pool = this.#pools.get(model) ?? { instances: [], used: 0 };
        this.#pools.set(model, pool);
        pool.instances[pool.used] ??= this.#batches.add(model, "SOLID");
        const instance = pool.instances[pool.used++];
        const scale = new THREE.Vector3(radius, halfLength, radius);
        instance.batch.place(instance, new THREE.Matrix4().compose(at, turn, scale), turn);
        instance.batch.paint(instance, METAL, false);
    }
}
