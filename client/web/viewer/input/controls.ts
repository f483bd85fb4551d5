import type { Ray } from "three";
import type { CairnError, Client, Frame, Welcome } from "../../src/cairn.js";
import { linkWith } from "../link.js";
import { element, onSubmit, setText, toast } from "../panels/dom.js";
import type { View } from "../view.js";
import { Pointer } from "./pointer.js";
import { isForPage, isSteeringKey, Steering } from "./steering.js";
import { Tools } from "./tools.js";

/** Viewing distances a second. */
const PAN_RATE = 0.7;

const SHORTCUTS: Record<string, string> = {
    " ": "space",
    n: "step",
    r: "reset",
    x: "explode",
    f: "follow",
    v: "frame",
    h: "help",
    delete: "remove",
    escape: "deselect",
};

const buttons = (selector: string) => document.querySelectorAll<HTMLElement>(`button${selector}`);

/** What each click, key and button does. */
export class Controls {
    readonly #client: Client;
    readonly #view: View;
    readonly #tools: Tools;
    readonly #pointer: Pointer;
    readonly #steering = new Steering(() => this.#steer());
    readonly #actions: Record<string, () => void>;
    #welcome: Welcome | undefined;
    #tool = "shoot";
    #isPaused = false;

    constructor(client: Client, view: View, panels: Record<"token" | "worlds", () => void>) {
        this.#client = client;
        this.#view = view;
        this.#tools = new Tools(client, view.camera, view.bodies);
        this.#pointer = new Pointer(view.canvas, view.camera, this.#tools, {
            mayGrab: ({ role }) => role === "dynamic" && this.#hasControl,
            click: (ray, isSecondary) => this.#click(ray, isSecondary),
        });
        this.#actions = { ...panels, ...this.#worldActions(), ...this.#viewActions() };
        this.#listen();
        client.on("status", ({ ready, welcome }) => {
            this.#welcome = ready ? welcome : undefined;
            this.#offerButtons();
            if (ready && welcome?.player && !welcome.avatar) {
                toast("This world gives its players no character. The scene playground does.");
            }
            this.#tools.learnGravity().catch(() => {}); // there may be no link yet
        });
        this.#offerButtons();
    }

    /** The camera's heading steers a player, so this comes before each sample. */
    update(frame: Frame | undefined, seconds: number): void {
        const { camera, isFollowing } = this.#view;
        const { push } = this.#steering;
        if (this.#welcome?.player) {
            this.#steer();
        } else if (push.length() > 0 && !isFollowing) {
            const step = PAN_RATE * camera.distance * Math.min(seconds, 0.25);
            camera.lookAt(camera.heading(push).multiplyScalar(step).add(camera.target));
        }
        this.#isPaused = frame?.paused ?? false;
        setText(buttons("[data-action=pause]")[0], this.#isPaused ? "Resume" : "Pause");
        buttons("[data-action=follow]")[0].ariaPressed = String(isFollowing);
    }

    get #hasControl(): boolean {
        return !!this.#welcome?.can_command && !this.#welcome.player;
    }

    #worldActions(): Record<string, () => void> {
        const send = (op: string, body?: number) =>
            this.#mayCommand() && this.#tools.send({ op, body });
        const pause = () => send(this.#isPaused ? "resume" : "pause");
        return {
            pause,
            space: () => (this.#welcome?.player ? this.#steer(true) : pause()),
            step: () => send("step"),
            reset: () => send("reset"),
            explode: () => this.#mayCommand() && this.#tools.explode(this.#pointer.ray),
            remove: () =>
                this.#view.bodies.selected && send("remove", this.#view.bodies.selected.body.id),
        };
    }

    #viewActions(): Record<string, () => void> {
        const view = this.#view;
        return {
            frame: () => view.frame(),
            deselect: () => view.select(undefined),
            follow: () => {
                view.isFollowing = !view.isFollowing && !!view.bodies.selected;
            },
            help: () => element<HTMLDialogElement>("help").showModal(),
            play: () => element<HTMLDialogElement>("join").showModal(),
            watch: () => location.assign(linkWith("player", undefined)),
            dismiss: () => document.querySelector<HTMLDialogElement>("dialog[open]")?.close(),
        };
    }

    #listen(): void {
        for (const button of buttons("[data-action]")) {
            button.addEventListener("click", this.#actions[button.dataset.action as string]);
        }
        for (const button of buttons("[data-tool]")) {
            button.addEventListener("click", () => this.#choose(button.dataset.tool as string));
        }
        // A button keeps no focus from the mouse, so that the space bar stays the world's.
        for (const button of buttons("")) {
            button.addEventListener("mousedown", (event) => event.preventDefault());
        }
        element("jump").addEventListener("pointerdown", () => this.#steer(true));
        onSubmit("join-form", () => {
            location.assign(linkWith("player", element<HTMLInputElement>("player").value.trim()));
        });
        addEventListener("keydown", (event) => {
            const action = this.#actions[SHORTCUTS[event.key.toLowerCase()]];
            if (action && !event.repeat && !isForPage(event) && !isSteeringKey(event)) {
                event.preventDefault();
                action();
            }
        });
    }

    #offerButtons(): void {
        const welcome = this.#welcome;
        const isWatching = !!welcome && !welcome.player;
        const offers: Record<string, boolean | undefined> = {
            control: this.#hasControl,
            view: isWatching && !welcome.can_command,
            players: isWatching && welcome.features.includes("players"),
            guest: !!welcome && new URLSearchParams(location.search).has("player"),
            worlds: this.#hasControl && welcome?.features.includes("worlds"),
        };
        for (const button of buttons("[data-needs]")) {
            button.hidden = !offers[button.dataset.needs as string];
        }
        const hasThumbs = !!welcome?.player && matchMedia("(any-pointer: coarse)").matches;
        element("stick").hidden = element("jump").hidden = !hasThumbs;
    }

    #choose(tool: string): void {
        this.#tool = tool;
        for (const button of buttons("[data-tool]")) {
            button.ariaPressed = String(button.dataset.tool === tool);
        }
    }

    /** Says why not, if not. */
    #mayCommand(): boolean {
        if (this.#welcome && !this.#hasControl) {
            const who = this.#welcome.player ? "A player cannot do that" : "View only";
            toast(`${who}: changing this world needs control`);
        }
        return this.#hasControl;
    }

    /** Only a try shows whether a player's token lets it spawn a ball. */
    #click(ray: Ray, isSecondary: boolean): void {
        const mayTry = this.#hasControl || this.#welcome?.player;
        if (isSecondary || this.#tool === "inspect" || !mayTry) {
            const drawn = this.#tools.pick(ray, true)?.drawn;
            this.#view.select(drawn?.role === "ground" ? undefined : drawn?.body.id);
        } else if (this.#tool === "explode") {
            this.#tools.explode(ray);
        } else {
            this.#tools.shoot(ray).catch(({ code, message }: CairnError) => {
                if (code === "forbidden" && this.#welcome?.player) {
                    this.#choose("inspect");
                } else {
                    toast(message);
                }
            });
        }
    }

    #steer(jump = false): void {
        if (this.#welcome?.player) {
            const { x, z } = this.#view.camera.heading(this.#steering.push);
            const facing = x === 0 && z === 0 ? undefined : Math.atan2(x, z);
            this.#client.input({ direction: [x, 0, z], facing, jump });
        }
    }
}
