import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Bodies } from "./bodies.js";
import { sizeOf, subjectOf } from "./framing.js";

/** The tangent of half the angle of view across the shorter side. */
const SPREAD = 0.34;
/** The share of the window that a framed scene spans. */
const FRAME_FILL = 0.72;
/** Metres behind a player. */
const PLAYER_DISTANCE = 11;
/** Each check sorts the bodies, which must fit in a frame. */
const MAX_AUTO_BODIES = 5000;
const AUTO_CHECK_SECONDS = 0.25;
/** Per second: slow, so that the checks blend into one move. */
const AUTO_RATE = 1.5;

interface AutoFrame {
    seen: THREE.Box3;
    largest: number;
    checkIn: number;
    revision: number;
}

/** Orbits a target. Until the user takes it, it backs away as the action spreads. */
export class Camera {
    readonly lens = new THREE.PerspectiveCamera();
    readonly controls: OrbitControls;
    /** Grows whenever the view changes. */
    revision = 0;
    #auto: AutoFrame | undefined;
    #lastView = "";
    readonly #canvas: HTMLCanvasElement;

    constructor(canvas: HTMLCanvasElement) {
        this.#canvas = canvas;
        this.lens.position.setFromSphericalCoords(20, 1.31, -0.5);
        this.controls = new OrbitControls(this.lens, canvas);
        Object.assign(this.controls, { minDistance: 0.05, maxDistance: 2e4, rotateSpeed: 0.6 });
        this.controls.mouseButtons = {
            LEFT: THREE.MOUSE.ROTATE,
            MIDDLE: THREE.MOUSE.PAN,
            RIGHT: THREE.MOUSE.ROTATE,
        };
        for (const type of ["pointerdown", "wheel"]) {
            canvas.addEventListener(type, () => this.#take(), { passive: true });
        }
        this.update();
    }

    get target(): THREE.Vector3 {
        return this.controls.target;
    }

    get distance(): number {
        return this.controls.getDistance();
    }

    /** Metres beyond the target at which the haze hides everything. */
    get hazeDistance(): number {
        return Math.max(7 * this.distance, Math.min(180, this.lens.far / 2));
    }

    /** Metres around the target that have shadows. From close up, they reach relatively farther. */
    get shadowReach(): number {
        return Math.max(0.8 * this.distance, Math.min(2.5 * this.distance, 28));
    }

    /** From the eye through a place in the window. */
    rayThrough(x: number, y: number): THREE.Ray {
        const { clientWidth, clientHeight } = this.#canvas;
        const caster = new THREE.Raycaster();
        const point = new THREE.Vector2((2 * x) / clientWidth - 1, 1 - (2 * y) / clientHeight);
        caster.setFromCamera(point, this.lens);
        return caster.ray;
    }

    /** Turns a push to the right and ahead into a level direction in the world. */
    heading(push: THREE.Vector2): THREE.Vector3 {
        const yaw = this.controls.getAzimuthalAngle();
        return new THREE.Vector3(push.x, 0, -push.y).applyAxisAngle(this.lens.up, yaw);
    }

    /** Keeps its angles. */
    lookAt(target: THREE.Vector3, distance = this.distance): void {
        this.#take();
        this.#place(target, distance);
    }

    /** Stands behind a player, who then faces `ahead`. */
    standBehind(player: THREE.Vector3, ahead: THREE.Vector3): void {
        const yaw = Math.atan2(player.x - ahead.x, player.z - ahead.z);
        this.lens.position.setFromSphericalCoords(1, 1.2, yaw).add(this.target);
        this.lookAt(player, PLAYER_DISTANCE);
    }

    /** False if there is nothing to frame. */
    frame(bodies: Bodies): boolean {
        const seen = subjectOf(bodies.all.values());
        if (seen) {
            this.lookAt(seen.getCenter(new THREE.Vector3()), this.#distanceToFit(seen));
            const largest = Math.max(4 * sizeOf(seen), 30);
            this.#auto = { seen, largest, checkIn: 0, revision: bodies.revision };
        }
        return seen !== undefined;
    }

    keepFraming(bodies: Bodies, seconds: number): void {
        const auto = this.#auto;
        if (!auto || bodies.all.size > MAX_AUTO_BODIES) {
            return;
        }
        auto.checkIn -= seconds;
        if (auto.checkIn <= 0 && auto.revision !== bodies.revision) {
            Object.assign(auto, { checkIn: AUTO_CHECK_SECONDS, revision: bodies.revision });
            const all = subjectOf(bodies.all.values())?.union(auto.seen);
            auto.seen = all && sizeOf(all) <= auto.largest ? all : auto.seen;
        }
        const shift = auto.seen.getCenter(new THREE.Vector3()).sub(this.target);
        const zoom = this.#distanceToFit(auto.seen) - this.distance;
        if (shift.length() + Math.abs(zoom) > 0.01 * this.distance) {
            const share = 1 - Math.exp(-AUTO_RATE * seconds);
            this.#place(shift.multiplyScalar(share).add(this.target), this.distance + share * zoom);
        }
    }

    /** Call it once for each picture, after anything that moves the camera. */
    update(): void {
        const { lens } = this;
        const { clientWidth, clientHeight } = this.#canvas;
        this.controls.update();
        lens.aspect = Math.max(clientWidth, 1) / Math.max(clientHeight, 1);
        lens.fov = THREE.MathUtils.radToDeg(2 * Math.atan(SPREAD / Math.min(lens.aspect, 1)));
        lens.near = 0.01 * this.distance;
        lens.far = 2e4 * lens.near;
        lens.updateProjectionMatrix();
        lens.updateMatrixWorld();
        // The controls work out the place anew each time, and their rounding is no change.
        const places = [...lens.position, ...this.target].map((value) => value.toFixed(5));
        const view = [places, clientWidth, clientHeight, devicePixelRatio].join();
        this.revision += Number(view !== this.#lastView);
        this.#lastView = view;
    }

    #take(): void {
        this.#auto = undefined;
    }

    #place(target: THREE.Vector3, distance: number): void {
        this.lens.position.sub(this.target).setLength(distance).add(target);
        this.target.copy(target);
    }

    #distanceToFit(box: THREE.Box3): number {
        const spreadY = SPREAD / Math.min(this.lens.aspect, 1);
        const spreadX = spreadY * this.lens.aspect;
        const toView = this.lens.quaternion.clone().invert();
        const half = box.getSize(new THREE.Vector3()).divideScalar(2);
        let distance = 2.6 * half.length();
        for (let index = 0; index < 8; index++) {
            const signs = new THREE.Vector3(
                index & 1 ? 1 : -1,
                index & 2 ? 1 : -1,
                index & 4 ? 1 : -1,
            );
            const { x, y, z } = signs.multiply(half).applyQuaternion(toView);
            const depth = Math.max(Math.abs(x) / spreadX, Math.abs(y) / spreadY);
            distance = Math.max(distance, depth / FRAME_FILL + z);
        }
        return distance;
    }
}
