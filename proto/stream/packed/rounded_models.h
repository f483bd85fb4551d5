/* A motion model's odds, rounded so that a key of format 2 can carry them in a third of the bytes.
 * A cell has few bodies, so exact odds would be most of its key. When the server makes a key it
 * rounds its own odds, and has those who follow the cell already do the same. Rounding twice
 * changes nothing. */
#pragma once

#include "proto/stream/packed/motion.h"

void cairn_motion_round(cairn_motion_model *motion);

/* Codes every model of odds. For writing they must be rounded, and for reading fresh. */
void cairn_motion_code_rounded_models(cairn_motion_model *motion, cairn_coder *coder);
