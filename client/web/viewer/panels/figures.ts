import type { Frame, Info } from "../../src/cairn.js";
import { element, make, setText } from "./dom.js";

const GRAPH_SECONDS = 14;
const STALL_COLOR = "#ff6259c0";

interface Sample {
    readonly time: number;
    readonly wall: number;
    readonly speed: number;
    readonly isStalled: boolean;
    readonly info: Info;
}

interface Series {
    readonly label: string;
    readonly color: string;
    /** The least value at the top of the graph. */
    readonly scale: number;
    read(sample: Sample): number;
    format(value: number): string;
}

const milliseconds = (seconds: number) => `${(1000 * seconds).toFixed(0)} ms`;

const SERIES: readonly Series[] = [
    {
        label: "World speed",
        color: "#55d68f",
        scale: 1.1,
        read: ({ speed }) => speed,
        format: (value) => `${value.toFixed(2)}×`,
    },
    {
        label: "Bandwidth",
        color: "#f6b14e",
        scale: 1000,
        read: ({ info }) => info.bytesPerSecond,
        format: (value) => `${(value / 1000).toFixed(value < 1e4 ? 2 : 0)} kB/s`,
    },
    {
        label: "Round trip",
        color: "#8fb6f0",
        scale: 0.02,
        read: ({ info }) => info.roundTrip,
        format: milliseconds,
    },
    {
        label: "Buffer delay",
        color: "#c3a6f5",
        scale: 0.1,
        read: ({ info }) => info.delay,
        format: milliseconds,
    },
];

/** The counts, and the live graphs. */
export class Figures {
    readonly #samples: Sample[] = [];
    readonly #graphs = SERIES.map((series) => {
        const value = make("span");
        const canvas = Object.assign(make("canvas"), { width: 432, height: 40 });
        element("graphs").append(make("header", make("span", series.label), value), canvas);
        return { series, value, context: canvas.getContext("2d") as CanvasRenderingContext2D };
    });

    /** On a small screen the graphs start folded away. */
    constructor(source: string) {
        const fold = (isFolded: boolean) => {
            element("graphs").hidden = isFolded;
            element("fold").ariaExpanded = String(!isFolded);
            element("fold").textContent = `${isFolded ? "Graphs ▸" : `${source} ▾`}`;
        };
        fold(matchMedia("(width < 640px), (height < 480px)").matches);
        element("fold").addEventListener("click", () => fold(!element("graphs").hidden));
    }

    /** `wall` is when the frame was sampled, in seconds. */
    update(info: Info, frame: Frame, wall: number): void {
        for (const count of ["tick", "awake", "asleep"] as const) {
            setText(element(count), frame[count].toLocaleString("en"));
        }
        const { stalls, droppedSeconds } = info;
        element("stalls").hidden = stalls === 0;
        setText(
            element("stalls"),
            `${stalls} server stall${stalls === 1 ? "" : "s"}, ${droppedSeconds.toFixed(1)} s dropped`,
        );
        this.#record(info, frame, wall);
        if (!element("graphs").hidden) {
            for (const { series, value, context } of this.#graphs) {
                setText(value, series.format(series.read(this.#samples.at(-1) as Sample)));
                this.#plot(series, context);
            }
        }
    }

    #record(info: Info, { time, held }: Frame, wall: number): void {
        const last = this.#samples.at(-1);
        const then = this.#samples.at(-3) ?? last;
        const speed = then ? (time - then.time) / (wall - then.wall) : 0;
        const isStalled = held || (last !== undefined && info.stalls > last.info.stalls);
        // A new epoch starts the time again, which says nothing of the speed.
        const isComparable = then?.info.epoch === info.epoch && speed >= 0 && speed < 2;
        const shown = isComparable ? speed : (last?.speed ?? 0);
        this.#samples.push({ time, wall, speed: shown, isStalled, info });
        while (this.#samples[0].wall < wall - GRAPH_SECONDS) {
            this.#samples.shift();
        }
    }

    #plot(series: Series, context: CanvasRenderingContext2D): void {
        const { width, height } = context.canvas;
        const now = this.#samples[this.#samples.length - 1].wall;
        const xOf = ({ wall }: Sample) => Math.round(width * (1 - (now - wall) / GRAPH_SECONDS));
        const top = 1.1 * Math.max(series.scale, ...this.#samples.map(series.read));
        context.clearRect(0, 0, width, height);
        this.#samples.forEach((sample, index) => {
            const x = xOf(this.#samples[index - 1] ?? sample);
            const step = xOf(sample) - x;
            const y = (height - 2) * (1 - series.read(sample) / top);
            context.fillStyle = sample.isStalled ? STALL_COLOR : `${series.color}48`;
            context.fillRect(x, sample.isStalled ? 0 : y, step, height);
            context.fillStyle = series.color;
            context.fillRect(x, y, step, 2);
        });
    }
}
