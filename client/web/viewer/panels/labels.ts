import type { Drawn } from "../scene/bodies.js";
import type { Camera } from "../scene/camera.js";
import { element, make, setText } from "./dom.js";

const MAX_LABELS = 24;

/** Puts the names of the nearest players over their heads. */
export function drawLabels(characters: Iterable<Drawn>, { lens, target }: Camera): void {
    const shown = [...characters]
        .filter(({ body }) => body.definition.owner)
        .sort((a, b) => a.position.distanceTo(target) - b.position.distanceTo(target))
        .map(({ body, position, bounds }) => ({
            name: body.definition.owner as string,
            at: position
                .clone()
                .setY(position.y + 1.25 * bounds.max.y)
                .project(lens),
        }))
        .filter(({ at }) => Math.max(Math.abs(at.x), Math.abs(at.y), Math.abs(at.z)) < 1)
        .slice(0, MAX_LABELS);
    const layer = element("labels");
    while (layer.children.length > shown.length) {
        layer.lastChild?.remove();
    }
    shown.forEach(({ name, at }, index) => {
        const label = (layer.children[index] ?? layer.appendChild(make("span"))) as HTMLElement;
        setText(label, name);
        label.style.left = `${50 + 50 * at.x}%`;
        label.style.top = `${50 - 50 * at.y}%`;
    });
}
