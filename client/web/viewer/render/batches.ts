import * as THREE from "three";
import type { Model } from "../scene/models.js";
import type { Finish, Materials } from "./materials.js";

const FIRST_CAPACITY = 4;

/** One placed copy of a model. */
export interface Instance {
    readonly batch: Batch;
    index: number;
}

/** The instances of one model in one finish, which one call draws. */
class Batch {
    readonly key: string;
    readonly instances: Instance[] = [];
    readonly mesh: THREE.InstancedMesh;
    #rotations = new THREE.InstancedBufferAttribute(new Float32Array(), 4);
    #colors = this.#rotations;

    constructor(key: string, model: Model, finish: Finish, materials: Materials) {
        this.key = key;
        this.mesh = new THREE.InstancedMesh(
            model.build(),
            materials.body(model.surface, finish),
            0,
        );
        this.mesh.frustumCulled = false;
        this.mesh.receiveShadow = true;
        this.mesh.castShadow =
            finish === "SOLID" || (finish === "GRIDDED" && model.surface === "FACETS");
    }

    add(): Instance {
        if (this.instances.length === this.#colors.count) {
            this.#grow(Math.max(2 * this.instances.length, FIRST_CAPACITY));
        }
        const instance = { batch: this, index: this.instances.length };
        this.mesh.count = this.instances.push(instance);
        return instance;
    }

    /** The last takes its place. */
    remove({ index }: Instance): void {
        const last = this.instances.pop() as Instance;
        for (const attribute of [this.mesh.instanceMatrix, this.#rotations, this.#colors]) {
            attribute.copyAt(index, attribute, last.index);
            attribute.needsUpdate = true;
        }
        if (index < this.instances.length) {
            this.instances[index] = last;
            last.index = index;
        }
        this.mesh.count = this.instances.length;
    }

    place({ index }: Instance, matrix: THREE.Matrix4, rotation: THREE.Quaternion): void {
        this.mesh.setMatrixAt(index, matrix);
        this.#rotations.setXYZW(index, rotation.x, rotation.y, rotation.z, rotation.w);
        this.mesh.instanceMatrix.needsUpdate = this.#rotations.needsUpdate = true;
    }

    paint({ index }: Instance, color: THREE.Color, isSelected: boolean): void {
        this.#colors.setXYZW(index, color.r, color.g, color.b, Number(isSelected));
        this.#colors.needsUpdate = true;
    }

    /** Frees the GPU's copies. The next draw would make them again. */
    release(): void {
        this.mesh.geometry.dispose();
        this.mesh.dispose();
    }

    #grow(capacity: number): void {
        const grown = ({ array, itemSize }: THREE.BufferAttribute) => {
            const values = new Float32Array(capacity * itemSize);
            values.set(array);
            return new THREE.InstancedBufferAttribute(values, itemSize);
        };
        this.release();
        this.mesh.instanceMatrix = grown(this.mesh.instanceMatrix);
        this.#rotations = grown(this.#rotations);
        this.#colors = grown(this.#colors);
        this.mesh.geometry.setAttribute("instance_rotation", this.#rotations);
        this.mesh.geometry.setAttribute("instance_color", this.#colors);
    }
}

/** Keeps a batch in the scene for each model and finish that is in use. */
export class Batches {
    readonly #scene: THREE.Scene;
    readonly #materials: Materials;
    readonly #batches = new Map<string, Batch>();

    constructor(scene: THREE.Scene, materials: Materials) {
        this.#scene = scene;
        this.#materials = materials;
    }

    add(model: Model, finish: Finish): Instance {
        const key = `${model.key} ${finish}`;
        let batch = this.#batches.get(key);
        if (!batch) {
            batch = new Batch(key, model, finish, this.#materials);
            this.#batches.set(key, batch);
            this.#scene.add(batch.mesh);
        }
        return batch.add();
    }

    remove(instance: Instance): void {
        const { batch } = instance;
        batch.remove(instance);
        if (batch.instances.length === 0) {
            batch.release();
            this.#scene.remove(batch.mesh);
            this.#batches.delete(batch.key);
        }
    }
}
