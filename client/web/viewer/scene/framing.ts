// Finds what is worth looking at.
import { Box3, Vector3 } from "three";
import type { Drawn } from "./bodies.js";

/** At each end of each axis, this share of the bodies may be strays. */
const STRAY_SHARE = 0.03;
/** Scenery is framed too, up to this many times the size of what moves, or this many metres. */
const SCENERY_RATIO = 4;
const SCENERY_SIZE = 8;
/** Metres. Ground that lies farther below is left out. */
const MAX_DROP = 50;

export const sizeOf = (box: Box3): number => box.getSize(new Vector3()).length();

function withoutStrays(boxes: Box3[]): Box3 {
    const skipped = Math.floor(STRAY_SHARE * boxes.length);
    const ranked = (end: "min" | "max", rank: number) =>
        new Vector3().fromArray(
            [0, 1, 2].map(
                (axis) =>
                    Float64Array.from(boxes, (box) => box[end].getComponent(axis)).sort()[rank],
            ),
        );
    const core = new Box3(ranked("min", skipped), ranked("max", boxes.length - 1 - skipped));
    const near = core.clone().expandByScalar(sizeOf(core) / 4);
    return boxes.filter((box) => near.intersectsBox(box)).reduce((a, b) => a.union(b), core);
}

/** The bodies that move, down to the ground and with the scenery around them; or else the rest. */
export function subjectOf(bodies: Iterable<Drawn>): Box3 | undefined {
    const all = [...bodies].filter(({ parts }) => parts.length > 0);
    const boxesOf = (...roles: Drawn["role"][]) =>
        all.filter(({ role }) => roles.includes(role)).map(({ worldBounds }) => worldBounds);
    const movers = boxesOf("dynamic", "kinematic");
    const scenery = boxesOf("scenery", "sensor");
    const grounds = boxesOf("ground");
    if (movers.length === 0) {
        const still = scenery.length > 0 ? scenery : grounds;
        return still.length > 0 ? withoutStrays(still) : undefined;
    }
    const subject = withoutStrays(movers);
    const below = subject.clone();
    below.min.y -= MAX_DROP;
    const floor = grounds
        .filter((box) => below.intersectsBox(box))
        .reduce((a, b) => a.union(b), new Box3());
    if (!floor.isEmpty()) {
        subject.min.y = Math.min(Math.max(subject.min.y, floor.min.y), floor.max.y);
    }
    const limit = Math.max(SCENERY_RATIO * sizeOf(subject), SCENERY_SIZE);
    return scenery
        .filter((box) => sizeOf(subject.clone().union(box)) <= limit)
        .reduce((a, b) => a.union(b), subject);
}
