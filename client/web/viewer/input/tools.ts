import * as THREE from "three";
import type { CairnError, Client, Command } from "../../src/cairn.js";
import { toast } from "../panels/dom.js";
import type { Bodies, Drawn } from "../scene/bodies.js";
import type { Camera } from "../scene/camera.js";

const MAX_SHOTS = 32;
/** Metres a second. */
const MAX_SPEED = 150;
/** Transparent walls that one pick may pass through. */
const MAX_PASSES = 8;

export interface Pick {
    readonly drawn: Drawn;
    readonly point: THREE.Vector3;
}

/** Shoots, explodes and grabs. Sizes go with the viewing distance, and speeds with its square root. */
export class Tools {
    readonly #client: Client;
    readonly #camera: Camera;
    readonly #bodies: Bodies;
    #shots: { body: number; epoch: number }[] = [];
    #gravity = new THREE.Vector3(0, -9.81, 0);
    /** The distance of the held point from the eye. */
    #depth: number | undefined;

    constructor(client: Client, camera: Camera, bodies: Bodies) {
        this.#client = client;
        this.#camera = camera;
        this.#bodies = bodies;
    }

    get isHolding(): boolean {
        return this.#depth !== undefined;
    }

    /** Shows the server's refusal, if there is one. */
    send(command: Command): void {
        this.#client.command(command).catch((error: CairnError) => toast(error.message));
    }

    pick(ray: THREE.Ray, withTransparent = false): Pick | undefined {
        const direction = ray.direction.toArray();
        const cast = { direction, distance: this.#camera.lens.far, sensors: withTransparent };
        let hit = this.#client.raycast({ ...cast, origin: ray.origin.toArray() });
        for (let pass = 0; hit && pass < MAX_PASSES; pass++) {
            const drawn = this.#bodies.all.get(hit.body);
            if (drawn && (withTransparent || !drawn.isTransparent)) {
                return { drawn, point: new THREE.Vector3(...hit.point) };
            }
            hit = this.#client.raycast({ ...cast, origin: hit.point, ignore: hit.body });
        }
        return undefined;
    }

    /** Aims above the target by as much as the ball will fall. */
    async shoot(ray: THREE.Ray): Promise<void> {
        const { distance } = this.#camera;
        const range = Math.min(
            this.pick(ray)?.point.distanceTo(ray.origin) ?? distance,
            3 * distance,
        );
        const start = Math.min(0.12 * distance, range / 2);
        const speed = Math.min(7 * Math.sqrt(distance), MAX_SPEED);
        const velocity = ray.direction.clone().multiplyScalar(speed);
        velocity.addScaledVector(this.#gravity, -(range - start) / speed / 2);
        const body = {
            shape: { type: "sphere", radius: THREE.MathUtils.clamp(0.02 * distance, 0.01, 10) },
            position: ray.at(start, new THREE.Vector3()).toArray(),
            velocity: velocity.toArray(),
            density: 7800,
            color: "#39414f",
            rolling_resistance: 0.15,
            transient: true,
        };
        const { epoch } = this.#client.info;
        const { ids } = await this.#client.command({ op: "spawn", body, epoch });
        if (this.#shots.push({ body: ids[0], epoch }) > MAX_SHOTS) {
            // It may have left the world, or gone with a reset.
            this.#client.command({ op: "remove", ...this.#shots.shift() }).catch(() => {});
        }
        await this.learnGravity();
    }

    async learnGravity(): Promise<void> {
        this.#gravity.fromArray((await this.#client.command({ op: "status" })).gravity);
    }

    explode(ray: THREE.Ray): void {
        const { distance } = this.#camera;
        const centre = this.pick(ray)?.point ?? ray.at(distance, new THREE.Vector3());
        const speed = Math.min(3 * Math.sqrt(distance), MAX_SPEED);
        this.send({ op: "explode", position: centre.toArray(), radius: 0.2 * distance, speed });
    }

    /** `anchor` is in the body's frame. */
    grab(drawn: Drawn, anchor: THREE.Vector3): void {
        const point = anchor.clone().applyMatrix4(drawn.matrix);
        this.#depth = point.distanceTo(this.#camera.lens.position);
        this.send({ op: "grab", body: drawn.body.id, point: point.toArray() });
    }

    drag(ray: THREE.Ray, depthFactor = 1): void {
        if (this.#depth !== undefined) {
            this.#depth *= depthFactor;
            const target = ray.at(this.#depth, new THREE.Vector3()).toArray();
            this.#client.command({ op: "drag", target }).catch(() => {}); // the body may be gone
        }
    }

    release(): void {
        if (this.isHolding) {
            this.#depth = undefined;
            this.#client.command({ op: "release" }).catch(() => {});
        }
    }
}
