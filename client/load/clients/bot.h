/* A client that plays: it walks about, with the library's pacing of inputs. One that decodes the
 * states predicts too. The others do no work that grows with the world. */
#pragma once

#include "client/load/clients/pool.h"

/* `number` is its place among the bots, from 1. */
cairn_load_bot *cairn_load_bot_create(cairn_load_viewer *viewer, uint32_t number);

/* Takes NULL. */
void cairn_load_bot_destroy(cairn_load_bot *bot);

/* The pool's, but with its own name in the hello. */
const cairn_follower_config *cairn_load_bot_config(const cairn_load_bot *bot);

/* As cairn_controller_take, but it also needs the welcome, which it passes on. */
cairn_controller_status cairn_load_bot_see_message(cairn_load_bot *bot,
                                                   const cairn_message *message, double now,
                                                   cairn_error *error);

bool cairn_load_bot_see_changes(cairn_load_bot *bot, const cairn_changes *changes, double now,
                                cairn_error *error);

/* Sends the inputs that are due. */
void cairn_load_bot_tick(cairn_load_bot *bot, double now);
