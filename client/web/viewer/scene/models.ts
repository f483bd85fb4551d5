// Turns a shape into parts: models that many bodies share, each placed in the body's frame.
import * as THREE from "three";
import type { Shape, Vector } from "../../src/cairn.js";
import type { Surface } from "../render/materials.js";
import { facetGeometry, heightfieldGeometry } from "./facets.js";

export interface Model {
    /** The same for equal models. */
    readonly key: string;
    readonly surface: Surface;
    readonly bounds: THREE.Box3;
    build(): THREE.BufferGeometry;
}

export interface Part {
    readonly model: Model;
    readonly position: THREE.Vector3;
    readonly rotation: THREE.Quaternion;
    readonly scale: THREE.Vector3;
}

const SIDES = 28;

/** These reach from -1 to 1. */
function unitModel(key: string, surface: Surface, build: Model["build"]): Model {
    return { key, surface, build, bounds: new THREE.Box3().setFromArray([-1, -1, -1, 1, 1, 1]) };
}

const round = (isOpen: boolean) => new THREE.CylinderGeometry(1, 1, 2, SIDES, 1, isOpen);

export const BOX = unitModel("box", "BOX", () => new THREE.BoxGeometry(2, 2, 2));
export const BALL = unitModel("ball", "BALL", () => new THREE.SphereGeometry(1, SIDES, SIDES / 2));
export const CYLINDER = unitModel("cylinder", "CYLINDER", () => round(false));
const TUBE = unitModel("tube", "BALL", () => round(true));

function part(model: Model, scale: Vector = [1, 1, 1], y = 0): Part {
    return {
        model,
        position: new THREE.Vector3(0, y, 0),
        rotation: new THREE.Quaternion(),
        scale: new THREE.Vector3(...scale),
    };
}

function facetedPart(key: string, corners: readonly Vector[], build: Model["build"]): Part {
    return part({
        key,
        surface: "FACETS",
        build,
        bounds: new THREE.Box3().setFromArray(corners.flat()),
    });
}

/** `key` is the same for equal shapes. A shape from a later server has no parts. */
export function partsOf(shape: Shape, key: string): Part[] {
    switch (shape.type) {
        case "box":
            return [part(BOX, [shape.size[0] / 2, shape.size[1] / 2, shape.size[2] / 2])];
        case "sphere":
            return [part(BALL, [shape.radius, shape.radius, shape.radius])];
        case "cylinder":
            return [part(CYLINDER, [shape.radius, shape.length / 2, shape.radius])];
        case "capsule": {
            const { radius, length } = shape;
            const ends = [-1, 1].map((end) =>
                part(BALL, [radius, radius, radius], (end * length) / 2),
            );
            return length > 0 ? [part(TUBE, [radius, length / 2, radius]), ...ends] : ends;
        }
        case "hull":
            return [
                facetedPart(key, shape.points, () => facetGeometry(shape.points, shape.triangles)),
            ];
        case "mesh": {
            const { vertices, triangles, heightfield } = shape;
            const build = () =>
                heightfield ? heightfieldGeometry(heightfield) : facetGeometry(vertices, triangles);
            return [facetedPart(key, vertices, build)];
        }
        case "compound":
            return shape.children.flatMap((child, index) => {
                const position = new THREE.Vector3(...(child.position ?? [0, 0, 0]));
                const rotation = new THREE.Quaternion(...(child.rotation ?? [0, 0, 0, 1]));
                const parts = partsOf(child.shape, `${key}/${index}`);
                for (const each of parts) {
                    each.position.applyQuaternion(rotation).add(position);
                    each.rotation.premultiply(rotation);
                }
                return parts;
            });
        default:
            return [];
    }
}

export function boundsOf(parts: readonly Part[]): THREE.Box3 {
    const bounds = new THREE.Box3();
    for (const { model, position, rotation, scale } of parts) {
        const placed = new THREE.Matrix4().compose(position, rotation, scale);
        bounds.union(model.bounds.clone().applyMatrix4(placed));
    }
    return bounds;
}
