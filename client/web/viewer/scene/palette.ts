// The colours of cairn-view. Awake bodies are warm or vivid, so that a sleeper's blue stands out.
import { Color, SRGBColorSpace } from "three";
import type { Body } from "../../src/cairn.js";

export type Role = "dynamic" | "kinematic" | "scenery" | "ground" | "sensor";

const FAMILIES = [
    [0xf7cb6b, 0xf2a541, 0xe8783c, 0xd6533c],
    [0x35b8a4, 0x1fa197, 0x178a8a, 0x1b7880],
    [0xf58a8a, 0xec6a78, 0xd94f70, 0xb93d68],
    [0xc6d965, 0x9cc653, 0x6fb04e, 0x4b9850],
    [0xc79be8, 0xac7bdc, 0x935fcb, 0x7a49b0],
].map((shades) => shades.map((shade) => new Color(shade)));

const OF_ROLE = { kinematic: 0x59627a, scenery: 0xa4a9b1, ground: 0xd0cdc6, sensor: 0x19d3a2 };
const TERRAIN = 0x9db58a;
const DARK_SLEEP = new Color(0x3566a8);
const LIGHT_SLEEP = new Color(0xb9ddff);

/** The rest is the body's own colour, which still tells bodies apart. */
const SLEEP_STRENGTH = 0.96;
const MAX_GROUPS = 256;

/** In turns: all but the sleepers' blues. Steps of the golden ratio keep near ids far apart. */
const PLAYER_HUES = { first: 0.75, span: 0.72 };
const GOLDEN_RATIO = 1.618034;

/** Bodies whose names begin with the same word get shades of one colour. */
export class Palette {
    readonly #turns = new Map<string, number>();

    colorOf({ id, name, definition }: Body, role: Role): Color {
        if (definition.color) {
            return new Color(definition.color);
        }
        if (definition.character && definition.owner) {
            const hue = PLAYER_HUES.first + PLAYER_HUES.span * ((id * GOLDEN_RATIO) % 1);
            return new Color().setHSL(hue, 0.75, 0.52, SRGBColorSpace);
        }
        if (role !== "dynamic") {
            const isTerrain = definition.shape.type === "mesh";
            return new Color(role === "ground" && isTerrain ? TERRAIN : OF_ROLE[role]);
        }
        const group = name?.match(/^\p{L}*/u)?.[0] ?? definition.shape.type;
        if (!this.#turns.has(group) && this.#turns.size < MAX_GROUPS) {
            this.#turns.set(group, this.#turns.size);
        }
        const shades = FAMILIES[(this.#turns.get(group) ?? group.length) % FAMILIES.length];
        const place = (scatter(id) / 2 ** 32) * (shades.length - 1);
        const index = Math.floor(place);
        return shades[index].clone().lerp(shades[index + 1], place - index);
    }
}

/** `tint` goes from 0 for awake to 1 for asleep. */
export function tinted(color: Color, tint: number): Color {
    const luminance = 0.2126 * color.r + 0.7152 * color.g + 0.0722 * color.b;
    return color
        .clone()
        .lerp(DARK_SLEEP.clone().lerp(LIGHT_SLEEP, luminance), tint * SLEEP_STRENGTH);
}

/** 32 bits that show no pattern in a run of ids. */
function scatter(id: number): number {
    const once = Math.imul(id, 0x9e3779b1);
    return Math.imul(once ^ (once >>> 15), 0x9e3779b1) >>> 0;
}
