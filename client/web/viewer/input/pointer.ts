import type * as THREE from "three";
import type { Drawn } from "../scene/bodies.js";
import type { Camera } from "../scene/camera.js";
import type { Tools } from "./tools.js";

/** CSS pixels that a press may wander and still be a click. */
const CLICK_SLOP = 7;

interface Press {
    readonly event: PointerEvent;
    /** What it would grab, with the point in that body's frame. */
    readonly hold?: { drawn: Drawn; anchor: THREE.Vector3 };
    hasMoved: boolean;
}

export interface PointerActions {
    mayGrab(drawn: Drawn): boolean;
    click(ray: THREE.Ray, isSecondary: boolean): void;
}

/** Tells clicks and grabs from the drags and pinches that the camera's controls take. */
export class Pointer {
    readonly #camera: Camera;
    readonly #tools: Tools;
    readonly #actions: PointerActions;
    #press: Press | undefined;
    #place: [x: number, y: number] = [innerWidth / 2, innerHeight / 2];

    constructor(canvas: HTMLCanvasElement, camera: Camera, tools: Tools, actions: PointerActions) {
        this.#camera = camera;
        this.#tools = tools;
        this.#actions = actions;
        // In the capture phase, so that these come before the controls' own.
        canvas.addEventListener("pointerdown", (event) => this.#down(event), true);
        canvas.addEventListener("wheel", (event) => this.#wheel(event), {
            capture: true,
            passive: false,
        });
        addEventListener("pointermove", (event) => this.#move(event));
        addEventListener("pointerup", (event) => this.#up(event));
        addEventListener("pointercancel", () => this.#end());
        addEventListener("blur", () => this.#end());
    }

    get ray(): THREE.Ray {
        return this.#camera.rayThrough(...this.#place);
    }

    /** A second finger makes it a pinch. */
    #down(event: PointerEvent): void {
        if (this.#press) {
            this.#end();
            return;
        }
        this.#place = [event.clientX, event.clientY];
        const pick = event.button === 0 && !event.shiftKey ? this.#tools.pick(this.ray) : undefined;
        const hold =
            pick && this.#actions.mayGrab(pick.drawn)
                ? { drawn: pick.drawn, anchor: pick.point.applyMatrix4(pick.drawn.matrix.invert()) }
                : undefined;
        this.#press = { event, hold, hasMoved: false };
        this.#camera.controls.enableRotate = !hold;
    }

    #move(event: PointerEvent): void {
        const press = this.#press;
        if (press && press.event.pointerId !== event.pointerId) {
            return;
        }
        this.#place = [event.clientX, event.clientY];
        if (press && !press.hasMoved) {
            const { clientX, clientY } = press.event;
            press.hasMoved =
                Math.hypot(event.clientX - clientX, event.clientY - clientY) > CLICK_SLOP;
            if (press.hasMoved && press.hold) {
                this.#tools.grab(press.hold.drawn, press.hold.anchor);
            }
        }
        this.#tools.drag(this.ray);
    }

    #up(event: PointerEvent): void {
        const press = this.#press;
        if (press?.event.pointerId === event.pointerId) {
            this.#end();
            if (!press.hasMoved && event.button !== 1) {
                this.#actions.click(this.ray, event.button === 2);
            }
        }
    }

    #wheel(event: WheelEvent): void {
        if (this.#tools.isHolding) {
            event.preventDefault();
            event.stopImmediatePropagation();
            this.#tools.drag(this.ray, 1.08 ** -Math.sign(event.deltaY));
        }
    }

    #end(): void {
        this.#press = undefined;
        this.#tools.release();
        this.#camera.controls.enableRotate = true;
    }
}
