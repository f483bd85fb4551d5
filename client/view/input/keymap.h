/* Which key each of the viewer's letters is on, in the user's keyboard layout.
 *
 * The movement letters keep their positions on a US keyboard. A shortcut goes to the key that types
 * its letter. If there is none, or that is a movement key, it takes its US position, or else the
 * first free letter key. So every command has a key, and no key has two. */
#pragma once

#include <SDL_keyboard.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    CAIRN_KEYMAP_LETTERS = 26
};

typedef struct cairn_keymap {
    SDL_Scancode keys[CAIRN_KEYMAP_LETTERS];  /* from a to z; zero for a letter that is not used */
    SDL_Keycode labels[CAIRN_KEYMAP_LETTERS]; /* what is printed on those keys */
    SDL_Scancode quit;                        /* with Ctrl, so it clashes with none of them */
} cairn_keymap;

/* What a key types. SDL_GetKeyFromScancode is the user's layout. */
typedef SDL_Keycode cairn_keyboard_layout(SDL_Scancode key);

cairn_keymap cairn_keymap_make(cairn_keyboard_layout *layout);

/* What a key stands for: the letter that is mapped to it, or what it types if that is no letter.
 * Here and below, a NULL keymap is that of a US keyboard. */
SDL_Keycode cairn_keymap_translate(const cairn_keymap *keymap, SDL_Keysym key);

/* Copies text such as "W A S D", with each capital that stands alone replaced by its key's name. */
void cairn_keymap_label(const cairn_keymap *keymap, const char *text, char *label, size_t size);
