import * as THREE from "three";
import { FullScreenQuad } from "three/addons/postprocessing/Pass.js";
import type { Camera } from "../scene/camera.js";
import { Materials } from "./materials.js";
import type { Quality } from "./quality.js";

/** Ahead and to the right of the first view, which then shows a lit side and a shaded one. */
const TO_SUN = new THREE.Vector3(0.52, 0.7, 0.49).normalize();
const SUN_ROTATION = new THREE.Quaternion().setFromRotationMatrix(
    new THREE.Matrix4().lookAt(TO_SUN, new THREE.Vector3(), THREE.Object3D.DEFAULT_UP),
);

/** The viewing distance, in the finest cells of the grid, at which those start to fade. */
const GRID_DISTANCE = 18;

/** Draws `scene` with the sky, the sun's shadows and ambient occlusion. */
export class Renderer {
    readonly scene = new THREE.Scene();
    readonly materials = new Materials();
    readonly #gl: THREE.WebGLRenderer;
    readonly #sun = new THREE.DirectionalLight();
    readonly #sky = new THREE.Mesh(new THREE.PlaneGeometry(2, 2), this.materials.sky);
    readonly #pass = new FullScreenQuad();
    readonly #pictures = new Map<number, THREE.WebGLRenderTarget>();
    readonly #occlusion = new THREE.WebGLRenderTarget(1, 1, {
        type: THREE.HalfFloatType,
        format: THREE.RGFormat,
        depthBuffer: false,
    });

    constructor(canvas: HTMLCanvasElement) {
        // A still scene is not drawn again, so the last picture must stay for whoever copies it.
        this.#gl = new THREE.WebGLRenderer({ canvas, depth: false, preserveDrawingBuffer: true });
        this.#gl.shadowMap.enabled = true;
        this.#sun.castShadow = true;
        this.#sun.shadow.radius = 1.5;
        this.#sky.frustumCulled = false;
        this.#sky.renderOrder = 1;
        this.scene.add(this.#sun, this.#sun.target, this.#sky);
    }

    draw(camera: Camera, quality: Quality, hasGround: boolean): void {
        const { materials } = this;
        const picture = this.#pictureFor(quality);
        this.#aimSun(camera, quality.shadowTexels);
        this.#describeView(camera, picture);
        this.#sky.material = hasGround ? materials.sky : materials.skyWithFloor;
        this.#gl.setRenderTarget(picture);
        this.#gl.render(this.scene, camera.lens);

        materials.uniforms.colors.value = picture.texture;
        materials.uniforms.depths.value = picture.depthTexture;
        materials.uniforms.occlusion.value = this.#occlusion.texture;
        if (quality.occlusion && this.#gl.extensions.has("EXT_color_buffer_float")) {
            this.#occlusion.setSize(picture.width, picture.height);
            this.#runPass(materials.occlusion, this.#occlusion);
            this.#runPass(materials.composite, null);
        } else {
            this.#runPass(materials.copy, null);
        }
    }

    #runPass(material: THREE.Material, target: THREE.WebGLRenderTarget | null): void {
        this.#pass.material = material;
        this.#gl.setRenderTarget(target);
        this.#pass.render(this.#gl);
    }

    /** Sizes the canvas too, which the browser then stretches over the window. */
    #pictureFor({ density, pixels, samples }: Quality): THREE.WebGLRenderTarget {
        const canvas = this.#gl.domElement;
        const area = canvas.clientWidth * canvas.clientHeight;
        const scale = Math.min(devicePixelRatio, density, Math.sqrt(pixels / area));
        const width = Math.max(Math.round(canvas.clientWidth * scale), 1);
        const height = Math.max(Math.round(canvas.clientHeight * scale), 1);
        if (width !== canvas.width || height !== canvas.height) {
            this.#gl.setSize(width, height, false);
        }
        const picture =
            this.#pictures.get(samples) ??
            new THREE.WebGLRenderTarget(1, 1, { samples, depthTexture: new THREE.DepthTexture() });
        this.#pictures.set(samples, picture);
        picture.setSize(width, height);
        return picture;
    }

    /** The map grows in steps and moves by whole texels, so that shadows do not shimmer. */
    #aimSun(camera: Camera, texels: number): void {
        const { shadow, target, position } = this.#sun;
        const half = 2 ** (Math.ceil(4 * Math.log2(camera.shadowReach)) / 4);
        const texel = (2 * half) / texels;
        target.position.copy(camera.target).applyQuaternion(SUN_ROTATION.clone().invert());
        target.position.divideScalar(texel).round().multiplyScalar(texel);
        target.position.applyQuaternion(SUN_ROTATION);
        position.copy(target.position).addScaledVector(TO_SUN, 2 * half);
        Object.assign(shadow.camera, { left: -half, right: half, top: half, bottom: -half });
        Object.assign(shadow.camera, { near: 0, far: 4 * half });
        shadow.camera.updateProjectionMatrix();
        shadow.normalBias = 2.5 * texel;
        if (shadow.mapSize.x !== texels) {
            shadow.mapSize.setScalar(texels);
            shadow.map?.setSize(texels, texels);
        }
    }

    #describeView({ lens, distance, hazeDistance }: Camera, size: THREE.WebGLRenderTarget): void {
        const { uniforms } = this.materials;
        const spread = Math.tan(THREE.MathUtils.degToRad(lens.fov / 2));
        uniforms.view_right.value.set(spread * lens.aspect, 0, 0, 0).applyMatrix4(lens.matrixWorld);
        uniforms.view_up.value.set(0, spread, 0, 0).applyMatrix4(lens.matrixWorld);
        uniforms.view_forward.value.set(0, 0, -1, 0).applyMatrix4(lens.matrixWorld);
        uniforms.to_sun.value.set(TO_SUN.x, TO_SUN.y, TO_SUN.z, 0);
        uniforms.lens.value.set(lens.near, lens.far, distance, hazeDistance);
        uniforms.picture.value.set(size.width, size.height, 1 / size.width, 1 / size.height);

        const level = Math.log10(distance / GRID_DISTANCE);
        const spacing = 10 ** Math.floor(level);
        const { x, y, z } = lens.position;
        uniforms.grid.value.set(x % (100 * spacing), y, z % (100 * spacing), spacing);
        uniforms.shadow_texel.value.w = level - Math.floor(level);
    }
}
