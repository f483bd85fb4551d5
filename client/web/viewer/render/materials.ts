// The look of surfaces and of the sky, which comes from cairn-view's own shaders.
import * as THREE from "three";
import atmosphere from "../../../view/render/shaders/atmosphere.glsl";
import body from "../../../view/render/shaders/body.frag";
import composite from "../../../view/render/shaders/composite.frag";
import material from "../../../view/render/shaders/material.glsl";
import occlusion from "../../../view/render/shaders/occlusion.frag";
import sky from "../../../view/render/shaders/sky.frag";
import frame from "./frame.glsl";
import instance from "./instance.glsl";
import sunlight from "./sunlight.glsl";

export type Surface = "BOX" | "BALL" | "CYLINDER" | "FACETS";
export type Finish = "SOLID" | "GRIDDED" | "TRANSPARENT";

const SCREEN_VERTEX = `
out vec2 point;
void main() { point = position.xy; gl_Position = vec4(position.xy, 1.0, 1.0); }`;

const COPY = `
in vec2 point;
out vec4 pixel;
void main() { pixel = vec4(texture(colors, 0.5 + 0.5 * point).rgb, 1.0); }`;

const vector = () => new THREE.Uniform(new THREE.Vector4());
const texture = () => new THREE.Uniform<THREE.Texture | null>(null);

export class Materials {
    /** Every material shares these. */
    readonly uniforms = {
        view_right: vector(),
        view_up: vector(),
        view_forward: vector(),
        to_sun: vector(),
        grid: vector(),
        lens: vector(),
        shadow_texel: vector(),
        picture: vector(),
        colors: texture(),
        depths: texture(),
        occlusion: texture(),
    };
    readonly sky = this.#screen(atmosphere, sky);
    readonly skyWithFloor = this.#screen("#define FLOOR", atmosphere, sky);
    readonly occlusion = this.#screen(occlusion);
    readonly composite = this.#screen("#define COMPOSITE\nuniform sampler2D colors;", composite);
    readonly copy = this.#screen("uniform sampler2D colors;", COPY);
    readonly #bodies = new Map<string, THREE.ShaderMaterial>();

    body(surface: Surface, finish: Finish): THREE.ShaderMaterial {
        const key = `${surface} ${finish}`;
        const found = this.#bodies.get(key) ?? this.#makeBody(surface, finish);
        this.#bodies.set(key, found);
        return found;
    }

    #makeBody(surface: Surface, finish: Finish): THREE.ShaderMaterial {
        const made = new THREE.ShaderMaterial({
            glslVersion: THREE.GLSL3,
            defines: { [surface]: "", [finish]: "" },
            uniforms: { ...THREE.UniformsUtils.clone(THREE.UniformsLib.lights), ...this.uniforms },
            vertexShader: instance,
            fragmentShader: [frame, atmosphere, material, sunlight, body].join("\n"),
            lights: true,
            side: surface === "FACETS" ? THREE.DoubleSide : THREE.FrontSide,
            shadowSide: surface === "FACETS" ? THREE.DoubleSide : THREE.FrontSide,
        });
        if (finish === "TRANSPARENT") {
            // The picture's alpha is for occlusion, so blending must leave it alone.
            made.setValues({
                transparent: true,
                depthWrite: false,
                blending: THREE.CustomBlending,
                blendSrcAlpha: THREE.ZeroFactor,
                blendDstAlpha: THREE.OneFactor,
            });
        }
        return made;
    }

    #screen(...sources: string[]): THREE.ShaderMaterial {
        return new THREE.ShaderMaterial({
            glslVersion: THREE.GLSL3,
            uniforms: this.uniforms,
            vertexShader: SCREEN_VERTEX,
            fragmentShader: [frame, ...sources].join("\n"),
            depthWrite: false,
        });
    }
}
