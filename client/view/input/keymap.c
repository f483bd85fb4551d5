#include "client/view/input/keymap.h"

#include <stdio.h>

/* Those of controls.c. Help is first, so that it has the first choice of a key. */
static const char MOVEMENT_LETTERS[] = "wasdqe";
static const char SHORTCUT_LETTERS[] = "hnrxvfcijtlkg";

enum {
    FIRST_NON_LATIN = 0x250 /* in Unicode */
};

static bool is_letter(SDL_Keycode code)
{
    return code >= SDLK_a && code <= SDLK_z;
}

static SDL_Scancode us_key(char letter)
{
    return (SDL_Scancode)(SDL_SCANCODE_A + letter - 'a');
}

/* Zero if no key types the letter. */
static SDL_Scancode find_letter(cairn_keyboard_layout *layout, char letter)
{
    for (SDL_Scancode key = SDL_SCANCODE_A; key <= SDL_SCANCODE_SLASH; key++) {
        if (layout(key) == letter) {
            return key;
        }
    }
    return SDL_SCANCODE_UNKNOWN;
}

static SDL_Keycode letter_on(const cairn_keymap *keymap, SDL_Scancode key)
{
    for (int i = 0; key != SDL_SCANCODE_UNKNOWN && i < CAIRN_KEYMAP_LETTERS; i++) {
        if (keymap->keys[i] == key) {
            return SDLK_a + i;
        }
    }
    return SDLK_UNKNOWN;
}

/* Does nothing if the letter has a key, or the key a letter. */
static void assign(cairn_keymap *keymap, cairn_keyboard_layout *layout, char letter,
                   SDL_Scancode key)
{
    if (keymap->keys[letter - 'a'] || key == SDL_SCANCODE_UNKNOWN || letter_on(keymap, key)) {
        return;
    }
    keymap->keys[letter - 'a'] = key;
    /* Keyboards for other scripts have the US letters printed on them too. */
    const SDL_Keycode typed = layout(key);
    const bool is_latin = typed > SDLK_SPACE && typed < FIRST_NON_LATIN;
    keymap->labels[letter - 'a'] = is_latin ? typed : SDLK_a + (SDL_Keycode)(key - SDL_SCANCODE_A);
}

cairn_keymap cairn_keymap_make(cairn_keyboard_layout *layout)
{
    const SDL_Scancode quit = find_letter(layout, 'q');
    cairn_keymap keymap = {.quit = quit ? quit : SDL_SCANCODE_Q};
    for (const char *letter = MOVEMENT_LETTERS; *letter; letter++) {
        assign(&keymap, layout, *letter, us_key(*letter));
    }
    for (const char *letter = SHORTCUT_LETTERS; *letter; letter++) {
        assign(&keymap, layout, *letter, find_letter(layout, *letter));
    }
    for (const char *letter = SHORTCUT_LETTERS; *letter; letter++) {
        assign(&keymap, layout, *letter, us_key(*letter));
    }
    for (const char *letter = SHORTCUT_LETTERS; *letter; letter++) {
        for (SDL_Scancode key = SDL_SCANCODE_A; key <= SDL_SCANCODE_Z; key++) {
            assign(&keymap, layout, *letter, key);
        }
    }
    return keymap;
}

SDL_Keycode cairn_keymap_translate(const cairn_keymap *keymap, SDL_Keysym key)
{
    if (!keymap) {
        return key.sym;
    }
    const SDL_Keycode letter = letter_on(keymap, key.scancode);
    return letter || is_letter(key.sym) ? letter : key.sym;
}

void cairn_keymap_label(const cairn_keymap *keymap, const char *text, char *label, size_t size)
{
    size_t length = 0;
    label[0] = '\0';
    for (const char *at = text; *at && length < size; at++) {
        const bool alone = (at == text || at[-1] == ' ') && (at[1] == ' ' || at[1] == '\0');
        const bool is_key = keymap && alone && *at >= 'A' && *at <= 'Z';
        const char *piece =
            is_key ? SDL_GetKeyName(keymap->labels[*at - 'A']) : (char[]){*at, '\0'};
        length += (size_t)snprintf(label + length, size - length, "%s", piece);
    }
}
