export interface Quality {
    /** At most, for each CSS pixel and in all. */
    readonly density: number;
    readonly pixels: number;
    readonly samples: number;
    readonly shadowTexels: number;
    readonly occlusion: boolean;
}

export const QUALITIES = {
    high: { density: 2, pixels: Infinity, samples: 4, shadowTexels: 2048, occlusion: true },
    medium: { density: 1.5, pixels: 2e6, samples: 4, shadowTexels: 2048, occlusion: false },
    low: { density: 1, pixels: 960 * 540, samples: 0, shadowTexels: 1024, occlusion: false },
} as const satisfies Record<string, Quality>;

const LEVELS: readonly Quality[] = Object.values(QUALITIES);

/** Seconds. A frame is slow if it misses even the 30 Hz of a phone that saves power. */
const SLOW_FRAME = 0.042;
const FAST_FRAME = 0.019;
const SLOW_SPELL = 0.6;
const FAST_SPELL = 30;
const STILL_SPELL = 0.4;

/** Says when to draw, and how well: worse while moving pictures are slow, and a still one best. */
export class QualityControl {
    readonly #fixed: Quality | undefined;
    #level = 0;
    #drawn: Quality | undefined;
    #slowFor = 0;
    #fastFor = 0;
    #stillFor = 0;

    constructor(fixed: Quality | undefined) {
        this.#fixed = fixed;
    }

    /** `seconds` have passed since the last call. Gives nothing if the last picture will do. */
    choose(hasChanged: boolean, seconds: number): Quality | undefined {
        if (this.#stillFor === 0) {
            this.#judge(seconds);
        }
        this.#stillFor = hasChanged ? 0 : this.#stillFor + seconds;
        const wanted = this.#fixed ?? LEVELS[this.#stillFor > STILL_SPELL ? 0 : this.#level];
        if (!hasChanged && wanted === this.#drawn) {
            return undefined;
        }
        this.#drawn = wanted;
        return wanted;
    }

    /** No single frame decides, since one may have compiled shaders, or followed a hidden spell. */
    #judge(seconds: number): void {
        this.#slowFor =
            seconds > SLOW_FRAME
                ? this.#slowFor + Math.min(seconds, SLOW_SPELL / 3)
                : Math.max(this.#slowFor - seconds, 0);
        this.#fastFor = seconds < FAST_FRAME ? this.#fastFor + seconds : 0;
        const step = Number(this.#slowFor >= SLOW_SPELL) - Number(this.#fastFor > FAST_SPELL);
        if (step !== 0) {
            this.#level = Math.min(Math.max(this.#level + step, 0), LEVELS.length - 1);
            this.#slowFor = this.#fastFor = 0;
        }
    }
}
