// What the page's address asks for.
import { toast } from "./panels/dom.js";
import { QUALITIES, type Quality } from "./render/quality.js";

const TOKEN_KEY = "cairn.token";

export interface Settings {
    readonly player?: string;
    readonly world?: string;
    readonly quality?: Quality;
    readonly radius?: number;
    readonly budget?: number;
}

export function readSettings(): Settings {
    const query = new URLSearchParams(location.search);
    const quality = Object.entries(QUALITIES).find(([name]) => name === query.get("quality"));
    const numberAt = (name: string) => (query.get(name) ? Number(query.get(name)) : undefined);
    return {
        radius: numberAt("radius"),
        budget: numberAt("budget"),
        player: query.get("player") || undefined,
        world: query.get("world") || undefined,
        quality: quality?.[1],
    };
}

/** This page, with one setting changed or left out. */
export function linkWith(name: string, value: string | undefined): string {
    const url = new URL(location.href);
    if (value === undefined) {
        url.searchParams.delete(name);
    } else {
        url.searchParams.set(name, value);
    }
    return url.href;
}

/**
 * Takes a token out of the address, so that a copied link does not give it away, and keeps it for
 * this tab. One in the query has reached every proxy and log on the way, and is not used.
 */
export function takeToken(): string | undefined {
    const url = new URL(location.href);
    if (url.searchParams.has("token")) {
        url.searchParams.delete("token");
        toast("A token in the link's query is ignored. Put it after a #, as in /#token=…");
    }
    // A "+" is part of a base64 token, and not a space.
    const fragment = new URLSearchParams(url.hash.slice(1).replaceAll("+", "%2B"));
    url.hash = "";
    history.replaceState(null, "", url);
    const token = fragment.get("token")?.trim() || inStorage((kept) => kept.getItem(TOKEN_KEY));
    keepToken(token);
    return token;
}

/** With none, it forgets the one that it has. */
export function keepToken(token: string | undefined): void {
    inStorage((kept) => (token ? kept.setItem(TOKEN_KEY, token) : kept.removeItem(TOKEN_KEY)));
}

function inStorage<Value>(use: (storage: Storage) => Value | null): Value | undefined {
    try {
        return use(sessionStorage) ?? undefined;
    } catch {
        return undefined; // the user has blocked storage
    }
}

/** Rights are given when a connection begins, so a new token needs a new one. */
export function reloadWithToken(token: string): void {
    history.replaceState(null, "", `#token=${encodeURIComponent(token)}`);
    location.reload();
}
