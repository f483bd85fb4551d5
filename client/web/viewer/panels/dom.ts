// Whatever comes from the world or the link reaches the page only as text.

const TOAST_MILLISECONDS = 5000;

export function element<Type extends HTMLElement = HTMLElement>(id: string): Type {
    return document.getElementById(id) as Type;
}

export function make<Tag extends keyof HTMLElementTagNameMap>(
    tag: Tag,
    ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
}

/** Leaves equal text alone, which keeps a selection, and spares a screen reader. */
export function setText(target: Element, text: string): void {
    if (target.textContent !== text) {
        target.textContent = text;
    }
}

export function onSubmit(form: string, action: () => void): void {
    element(form).addEventListener("submit", (event) => {
        event.preventDefault();
        action();
    });
}

export function toast(text: string): void {
    const box = element("toast");
    const words = make("span", text);
    box.replaceChildren(words);
    box.hidden = false;
    setTimeout(() => {
        box.hidden ||= words.isConnected;
    }, TOAST_MILLISECONDS);
}
