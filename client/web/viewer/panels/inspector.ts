import type { Body, Client, Results, Shape } from "../../src/cairn.js";
import { element, make, setText } from "./dom.js";

const ASK_MILLISECONDS = 250;
/** Characters of a body's data. */
const MAX_DATA = 2000;

const brief = (value: unknown) => String(Number(Number(value).toPrecision(4)));
const fixed = (values: readonly number[]) =>
    values.map((value) => value.toFixed(2).replace("-0.00", "0.00")).join("  ");

function describeShape(shape: Shape): string {
    switch (shape.type) {
        case "box":
            return `box, ${shape.size.map(brief).join(" × ")} m`;
        case "sphere":
            return `sphere, radius ${brief(shape.radius)} m`;
        case "capsule":
        case "cylinder":
            return `${shape.type}, radius ${brief(shape.radius)} m, length ${brief(shape.length)} m`;
        case "hull":
            return `hull of ${shape.points.length} points`;
        case "mesh":
            return shape.heightfield
                ? `height field, cells of ${brief(shape.heightfield.cell)} m`
                : `mesh of ${shape.triangles.length} triangles`;
        case "compound":
            return `compound of ${shape.children.length} parts`;
        default:
            return (shape as { type: string }).type;
    }
}

/** Shows the selected body. Its mass and velocity are not in the stream, so it asks for them. */
export class Inspector {
    readonly #client: Client;
    #definition: Body["definition"] | undefined;
    #details: Results["describe"] | undefined;
    #motion: Results["get"] | undefined;
    #askAt = 0;

    constructor(client: Client) {
        this.#client = client;
    }

    update(body: Body | undefined): void {
        element("inspector").hidden = !body;
        if (body?.definition !== this.#definition) {
            this.#definition = body?.definition;
            this.#details = this.#motion = undefined;
        }
        if (!body) {
            return;
        }
        if (performance.now() >= this.#askAt) {
            this.#ask(body);
        }
        const { type } = body.definition;
        const state = type !== "dynamic" ? type : body.asleep ? "asleep" : "awake";
        setText(element("body-name"), body.name ?? `Body ${body.id}`);
        setText(element("body-state"), state);
        element("body-state").dataset.state = state;

        const cells = this.#facts(body).flat();
        const list = element("body-facts");
        if (list.children.length !== cells.length) {
            list.replaceChildren(...cells.map((_, index) => make(index % 2 ? "dd" : "dt")));
        }
        for (const [index, text] of cells.entries()) {
            setText(list.children[index], text);
        }
    }

    async #ask({ id, definition }: Body): Promise<void> {
        this.#askAt = Infinity;
        try {
            const [motion, details] = await Promise.all([
                this.#client.command({ op: "get", body: id }),
                this.#details ?? this.#client.command({ op: "describe", body: id }),
            ]);
            if (definition === this.#definition) {
                [this.#motion, this.#details] = [motion, details];
            }
        } catch {
            // The body or the link has gone, which the page shows anyway.
        }
        this.#askAt = performance.now() + ASK_MILLISECONDS;
    }

    #facts({ id, position, rotation, definition }: Body): string[][] {
        const [details, motion] = [this.#details, this.#motion];
        const { friction = 0.6, restitution = 0 } = details?.body ?? {};
        const kinds = [
            definition.type,
            definition.sensor && "sensor",
            definition.character && "character",
        ];
        const facts = {
            Body: [id, ...kinds].filter(Boolean).join(", "),
            Owner: definition.owner,
            Shape: describeShape(definition.shape),
            Mass: details?.mass && `${brief(details.mass)} kg`,
            Surface: details && `friction ${brief(friction)}, restitution ${brief(restitution)}`,
            Position: `${fixed(position)} m`,
            Rotation: fixed(rotation),
            Velocity: motion && `${fixed(motion.velocity)} m/s`,
            Spin: motion && `${fixed(motion.angular_velocity)} rad/s`,
            Data: abridge(JSON.stringify(definition.data) ?? ""),
        };
        return Object.entries(facts).flatMap(([label, text]) => (text ? [[label, text]] : []));
    }
}

function abridge(text: string): string {
    return text.length > MAX_DATA ? `${text.slice(0, MAX_DATA)}…` : text;
}
