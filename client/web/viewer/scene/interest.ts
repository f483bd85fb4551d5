import type { Vector3 } from "three";
import type { Client } from "../../src/cairn.js";
import type { Bodies } from "./bodies.js";
import type { Camera } from "./camera.js";

const CHECK_MILLISECONDS = 250;
/** The focus is sent again once it has moved or grown by this share of its radius. */
const SLACK = 0.1;

/** Asks the server for only what the camera can see through the haze, if there is more than that. */
export class Interest {
    readonly #client: Client;
    readonly #fixedRadius: number | undefined;
    #sent: { centre: Vector3; radius: number } | undefined;
    #checkAt = 0;
    #checkedRevision = -1;

    constructor(client: Client, fixedRadius: number | undefined) {
        this.#client = client;
        this.#fixedRadius = fixedRadius;
    }

    update(camera: Camera, bodies: Bodies): void {
        const revision = camera.revision + bodies.revision;
        if (performance.now() < this.#checkAt || revision === this.#checkedRevision) {
            return;
        }
        this.#checkAt = performance.now() + CHECK_MILLISECONDS;
        const { ready, welcome } = this.#client.info;
        if (!ready || !welcome?.features.includes("focus")) {
            return;
        }
        this.#checkedRevision = revision;
        const centre = camera.target.clone();
        const radius = this.#fixedRadius ?? camera.distance + camera.hazeDistance;
        const sent = this.#sent;
        const isDue = sent
            ? sent.centre.distanceTo(centre) + Math.abs(sent.radius - radius) > SLACK * radius
            : this.#fixedRadius !== undefined || hasAnyBeyond(bodies, centre, radius);
        if (isDue) {
            this.#sent = { centre, radius };
            // If the link is lost, the client gives the focus to the next one.
            this.#client.setFocus({ position: centre.toArray(), radius }).catch(() => {});
        }
    }
}

function hasAnyBeyond(bodies: Bodies, centre: Vector3, radius: number): boolean {
    for (const drawn of bodies.all.values()) {
        const isFar = drawn.position.distanceTo(centre) > radius;
        if (isFar && drawn.worldBounds.distanceToPoint(centre) > radius) {
            return true;
        }
    }
    return false;
}
