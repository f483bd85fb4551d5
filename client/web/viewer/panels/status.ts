import type { Frame, Info } from "../../src/cairn.js";
import { element, onSubmit, setText } from "./dom.js";

type Mood = "good" | "calm" | "wait" | "bad";

/** Seconds for which the picture must wait before it counts as stalled. */
const STALL_SECONDS = 0.3;

const TROUBLES: Partial<Record<Info["state"], [string, Mood]>> = {
    refused: ["Refused", "bad"],
    failed: ["Failed", "bad"],
    closed: ["Closed", "bad"],
};

/** Says plainly how the connection is doing, and asks for a token when one is needed. */
export class Status {
    #heldSince: number | undefined;
    #isAsking = false;

    constructor(onToken: (token: string) => void) {
        const field = element<HTMLInputElement>("token");
        onSubmit("token-form", () => {
            this.#isAsking = false;
            onToken(field.value.trim());
            field.value = "";
        });
        element("token-cancel").addEventListener("click", () => {
            this.#isAsking = false;
        });
    }

    askForToken(): void {
        this.#isAsking = true;
    }

    update(info: Info, frame: Frame | undefined): void {
        this.#heldSince = frame?.held ? (this.#heldSince ?? performance.now()) : undefined;
        const [title, mood] = this.#describe(info, frame?.paused ?? false);
        setText(element("status"), title);
        element("status").dataset.mood = mood;

        const needsToken = info.state === "refused" && info.code === "forbidden";
        const isAsking = this.#isAsking && info.ready;
        if (isAsking) {
            showNotice("Enter a token", "Changing this world needs its control token.");
        } else if (!info.ready) {
            showNotice(needsToken ? "Refused: a token is needed" : title, explain(info));
        }
        element("notice").hidden = info.ready && !isAsking;
        element("way-out").hidden = info.code !== "not_found";
        element("token-cancel").hidden = !isAsking;
        const form = element("token-form");
        if (form.hidden === (needsToken || isAsking)) {
            form.hidden = !form.hidden;
            element("token").focus();
        }
    }

    #describe({ state, ready, welcome }: Info, isPaused: boolean): [string, Mood] {
        if (!ready) {
            const isBack = state === "reconnecting" && welcome !== undefined;
            return TROUBLES[state] ?? [isBack ? "Reconnecting" : "Connecting", "wait"];
        }
        const isViewOnly = !welcome?.player && !welcome?.can_command;
        if (isPaused) {
            return [isViewOnly ? "Paused · View only" : "Paused", "calm"];
        }
        if (performance.now() - (this.#heldSince ?? Infinity) > 1000 * STALL_SECONDS) {
            return ["Stalled", "bad"];
        }
        if (isViewOnly) {
            return ["View only", "calm"];
        }
        return [welcome?.player ? `Playing as ${welcome.player}` : "Live", "good"];
    }
}

export function showNotice(title: string, text: string): void {
    setText(element("notice-title"), title);
    setText(element("notice-text"), text);
    element("notice").hidden = false;
}

function explain({ state, reason, retryIn }: Info): string {
    if (reason === "") {
        return `Waiting for the world at ${location.host}.`;
    }
    const sentence = `${reason[0].toUpperCase()}${reason.slice(1)}.`;
    const wait = retryIn >= 1 ? ` in ${Math.ceil(retryIn)} s` : "";
    return state === "reconnecting" ? `${sentence} Trying again${wait}.` : sentence;
}
