import { Vector2 } from "three";
import { element } from "../panels/dom.js";

/** By position, so they are Z Q S D on AZERTY. */
const PUSHES: Record<string, [right: number, ahead: number]> = {
    KeyW: [0, 1],
    ArrowUp: [0, 1],
    KeyS: [0, -1],
    ArrowDown: [0, -1],
    KeyA: [-1, 0],
    ArrowLeft: [-1, 0],
    KeyD: [1, 0],
    ArrowRight: [1, 0],
};

/** CSS pixels from the stick's centre to a full push. */
const STICK_REACH = 44;

/** Whether a key belongs to the browser, a text field or a dialog, and not to the world. */
export function isForPage(event: KeyboardEvent): boolean {
    const { ctrlKey, metaKey, altKey, target, key } = event;
    const owners = key === " " ? "input, dialog, button:focus-visible" : "input, dialog";
    return ctrlKey || metaKey || altKey || (target instanceof Element && !!target.closest(owners));
}

export const isSteeringKey = (event: KeyboardEvent): boolean => event.code in PUSHES;

/** Reads a direction from the keys and from the stick on a touch screen. */
export class Steering {
    readonly #keys = new Set<string>();
    readonly #stick = new Vector2();
    readonly #onChange: () => void;

    /** `onChange` is called at once, so that a player does not wait for the next picture. */
    constructor(onChange: () => void) {
        this.#onChange = onChange;
        addEventListener("keydown", (event) => {
            if (isSteeringKey(event) && !isForPage(event)) {
                this.#keys.add(event.code);
                onChange();
            }
        });
        addEventListener("keyup", (event) => this.#keys.delete(event.code) && onChange());
        // A key that is let go in another tab sends no event here.
        addEventListener("blur", () => this.#letGo());
        document.addEventListener("visibilitychange", () => this.#letGo());
        this.#watchStick(element("stick"));
    }

    /** To the right and ahead, no longer than 1. */
    get push(): Vector2 {
        const push = this.#stick.clone();
        for (const key of this.#keys) {
            push.add(new Vector2(...PUSHES[key]));
        }
        return push.clampLength(0, 1);
    }

    #letGo(): void {
        this.#keys.clear();
        this.#tilt(0, 0);
    }

    #tilt(right: number, down: number): void {
        const { x, y } = this.#stick.set(right, -down).divideScalar(STICK_REACH).clampLength(0, 1);
        element("knob").style.translate = `${x * STICK_REACH}px ${-y * STICK_REACH}px`;
        this.#onChange();
    }

    #watchStick(stick: HTMLElement): void {
        const follow = ({ pointerId, clientX, clientY }: PointerEvent) => {
            if (stick.hasPointerCapture(pointerId)) {
                const { x, y, width, height } = stick.getBoundingClientRect();
                this.#tilt(clientX - x - width / 2, clientY - y - height / 2);
            }
        };
        stick.addEventListener("pointerdown", (event) => {
            stick.setPointerCapture(event.pointerId);
            follow(event);
        });
        stick.addEventListener("pointermove", follow);
        stick.addEventListener("lostpointercapture", () => this.#tilt(0, 0));
    }
}
