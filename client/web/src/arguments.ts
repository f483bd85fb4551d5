// Checks of what callers give, in the forms that wasm/calls.c reads.
import { CairnError } from "./error.js";
import type { Focus } from "./types.js";

export function cString(name: string, text: string | null | undefined): string | undefined {
    if (text === undefined || text === null) {
        return undefined;
    }
    if (typeof text !== "string" || text.includes("\0")) {
        throw new CairnError("bad_request", `${name} must be a string with no NUL in it`);
    }
    return `${text}\0`;
}

export function checkVector(name: string, value: unknown): void {
    if (!Array.isArray(value) || value.length !== 3 || !value.every(Number.isFinite)) {
        throw new CairnError("bad_request", `${name} must be an array of three finite numbers`);
    }
}

export function cFocus(focus: Focus | undefined): Focus | undefined {
    if (!focus) {
        return undefined;
    }
    const { position, body } = focus;
    checkVector("position", position ?? [0, 0, 0]);
    return typeof body === "string" ? { ...focus, body: cString("body", body) } : focus;
}
