import type { Client, Command } from "../../src/cairn.js";
import { linkWith } from "../link.js";
import { element, make, onSubmit, setText } from "./dom.js";

const MAX_WORLDS = 2000;

type World = { name: string; bodies: number; clients: number };
type Page = { worlds: World[]; more: boolean };

/** The dialog that lists, makes, picks and removes worlds. */
export class Worlds {
    readonly #client: Client;
    readonly #current: string;

    constructor(client: Client, current: string) {
        this.#client = client;
        this.#current = current;
        client.on("status", ({ ready }) => ready || element<HTMLDialogElement>("worlds").close());
        onSubmit("world-form", () => {
            const [world, scene] = ["world-name", "world-scene"].map((id) =>
                element<HTMLInputElement>(id).value.trim(),
            );
            this.#refreshAfter({ op: "create_world", world, scene });
        });
    }

    open(): void {
        element<HTMLDialogElement>("worlds").showModal();
        this.#refreshAfter();
    }

    async #refreshAfter(command?: Command): Promise<void> {
        try {
            if (command) {
                await this.#client.command(command);
            }
            const worlds: World[] = [];
            for (let more = true; more && worlds.length < MAX_WORLDS; ) {
                const after = worlds.at(-1)?.name;
                const page = (await this.#client.command({ op: "worlds", after })) as Page;
                worlds.push(...page.worlds);
                more = page.more && page.worlds.length > 0;
            }
            element("world-list").replaceChildren(...worlds.map((world) => this.#row(world)));
            const isCut = worlds.length >= MAX_WORLDS;
            setText(
                element("world-error"),
                isCut ? `Only the first ${worlds.length} are listed.` : "",
            );
        } catch (error) {
            setText(element("world-error"), (error as Error).message);
        }
    }

    #row({ name, bodies, clients }: World): HTMLElement {
        const link = Object.assign(make("a", name), { href: linkWith("world", name) });
        link.ariaCurrent = name === this.#current ? "page" : null;
        const remove = Object.assign(make("button", "Remove"), {
            ariaLabel: `Remove ${name}`,
            hidden: name === "default",
            onclick: () =>
                confirm(`Remove the world "${name}", and all that is in it?`) &&
                this.#refreshAfter({ op: "remove_world", world: name }),
        });
        return make("li", link, make("span", `bodies ${bodies}, clients ${clients}`), remove);
    }
}
