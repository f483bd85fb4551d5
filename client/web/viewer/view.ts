import { Vector3 } from "three";
import type { Client, Frame } from "../src/cairn.js";
import type { Settings } from "./link.js";
import { element } from "./panels/dom.js";
import { drawLabels } from "./panels/labels.js";
import { Batches } from "./render/batches.js";
import { QualityControl } from "./render/quality.js";
import { Renderer } from "./render/renderer.js";
import { Bodies, type Drawn } from "./scene/bodies.js";
import { Camera } from "./scene/camera.js";
import { subjectOf } from "./scene/framing.js";
import { Interest } from "./scene/interest.js";
import { Joints } from "./scene/joints.js";

/** The picture: turns each frame into a scene, points the camera, and draws what has changed. */
export class View {
    readonly canvas = element<HTMLCanvasElement>("picture");
    readonly camera = new Camera(this.canvas);
    readonly bodies: Bodies;
    /** Whether the camera follows the selected body. */
    isFollowing = false;
    readonly #client: Client;
    readonly #renderer = new Renderer(this.canvas);
    readonly #joints: Joints;
    readonly #interest: Interest;
    readonly #quality: QualityControl;
    #epoch = 0;
    #avatar: number | undefined;
    #isFramed = false;
    #drawnRevision = -1;

    constructor(client: Client, { quality, radius }: Settings) {
        const batches = new Batches(this.#renderer.scene, this.#renderer.materials);
        this.#client = client;
        this.bodies = new Bodies(batches);
        this.#joints = new Joints(client, this.bodies, batches);
        this.#interest = new Interest(client, radius);
        this.#quality = new QualityControl(quality);
        this.canvas.addEventListener("webglcontextrestored", () => this.bodies.revision++);
    }

    get avatar(): Drawn | undefined {
        return this.bodies.all.get(this.#avatar ?? 0);
    }

    select(id: number | undefined): void {
        this.bodies.select(id);
        this.isFollowing = false;
    }

    /** Shows the whole scene, or to a player, the way to its middle. */
    frame(): void {
        this.isFollowing = false;
        this.#isFramed = this.camera.frame(this.bodies);
        if (this.avatar) {
            const middle = subjectOf(this.bodies.all.values())?.getCenter(new Vector3());
            this.camera.standBehind(this.avatar.position, middle ?? new Vector3());
        }
    }

    update(frame: Frame, seconds: number): void {
        const { bodies, camera } = this;
        if (frame.epoch !== this.#epoch) {
            this.#epoch = frame.epoch;
            this.select(undefined); // its id may now be another body's
        }
        bodies.update(frame, seconds);
        this.#pointCamera(seconds);
        if (bodies.revision + camera.revision !== this.#drawnRevision) {
            bodies.fadeWalls(camera.lens.position, camera.target);
            drawLabels(bodies.characters, camera);
        }
        this.#joints.update();
        this.#interest.update(camera, bodies);
        const revision = bodies.revision + camera.revision;
        const quality = this.#quality.choose(revision !== this.#drawnRevision, seconds);
        this.#drawnRevision = revision;
        if (quality) {
            this.#renderer.draw(camera, quality, bodies.hasGround);
        }
    }

    #pointCamera(seconds: number): void {
        const { bodies, camera } = this;
        const own = this.#client.play.body;
        const isNewAvatar = own !== this.#avatar && bodies.all.has(own ?? 0);
        this.#avatar = isNewAvatar ? own : this.#avatar;
        if (isNewAvatar || !this.#isFramed) {
            this.frame();
        }
        const followed = (this.isFollowing && bodies.selected) || this.avatar;
        camera.controls.enablePan = !followed;
        camera.controls.maxPolarAngle = this.avatar ? Math.PI / 2 : Math.PI; // above a player's floor
        if (followed) {
            const lift = followed === this.avatar ? followed.bounds.max.y : 0;
            camera.lookAt(new Vector3(0, lift, 0).add(followed.position));
        }
        camera.keepFraming(bodies, seconds);
        camera.update();
    }
}
