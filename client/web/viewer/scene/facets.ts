// Geometry for the shapes that are made of triangles.
import * as THREE from "three";
import type { Heightfield, Triangle, Vector } from "../../src/cairn.js";

/** Metres. The distance to a crease where there is none. */
const NO_CREASE = 1e4;

/** Neighbours whose normals agree this well show no edge between them. */
const FLAT_COSINE = 0.9995;

/** Along each side. That is two million triangles. */
const MAX_FIELD_CELLS = 1024;

/** Flat facets. Each corner has its distance to the three sides, by which the shader draws edges. */
export function facetGeometry(
    vertices: readonly Vector[],
    triangles: readonly Triangle[],
): THREE.BufferGeometry {
    const points = vertices.map((vertex) => new THREE.Vector3(...vertex));
    const geometry = new THREE.BufferGeometry().setFromPoints(
        triangles.flatMap((corners) => corners.map((corner) => points[corner])),
    );
    geometry.computeVertexNormals();

    const sideKey = (from: number, to: number) => from * points.length + to;
    const triangleOfSide = new Map<number, number>();
    triangles.forEach(([a, b, c], index) => {
        triangleOfSide
            .set(sideKey(a, b), index)
            .set(sideKey(b, c), index)
            .set(sideKey(c, a), index);
    });
    const normals = geometry.getAttribute("normal");
    const normalOf = (index: number) => new THREE.Vector3().fromBufferAttribute(normals, 3 * index);
    const creases = new Float32Array(9 * triangles.length).fill(NO_CREASE);
    triangles.forEach((corners, index) => {
        const area = new THREE.Triangle().setFromPointsAndIndices(points, ...corners).getArea();
        for (let side = 0; side < 3; side++) {
            const [from, to] = [corners[(side + 1) % 3], corners[(side + 2) % 3]];
            const other = triangleOfSide.get(sideKey(to, from));
            if (other === undefined || normalOf(index).dot(normalOf(other)) <= FLAT_COSINE) {
                const height = (2 * area) / points[from].distanceTo(points[to]);
                for (let corner = 0; corner < 3; corner++) {
                    creases[9 * index + 3 * corner + side] = corner === side ? height : 0;
                }
            }
        }
    });
    return geometry.setAttribute("vertex_creases", new THREE.BufferAttribute(creases, 3));
}

/** Smooth ground. Of a larger field, it takes evenly spaced rows and columns. */
export function heightfieldGeometry(field: Heightfield): THREE.BufferGeometry {
    const { cell, columns, samples, base, height } = field;
    const rows = samples.length / 2 / columns;
    const [across, along] = [columns, rows].map((side) => Math.min(side - 1, MAX_FIELD_CELLS));
    const values = new DataView(samples.buffer, samples.byteOffset);
    const geometry = new THREE.PlaneGeometry(1, 1, across, along);
    const positions = geometry.getAttribute("position");
    for (let index = 0; index < positions.count; index++) {
        const column = Math.round(((index % (across + 1)) * (columns - 1)) / across);
        const row = Math.round((Math.floor(index / (across + 1)) * (rows - 1)) / along);
        const sample = values.getUint16(2 * (row * columns + column), true);
        positions.setXYZ(index, column * cell, base + (height * sample) / 0xffff, row * cell);
    }
    geometry.deleteAttribute("uv").computeVertexNormals();
    const creases = new Float32Array(3 * positions.count).fill(NO_CREASE);
    return geometry.setAttribute("vertex_creases", new THREE.BufferAttribute(creases, 3));
}
