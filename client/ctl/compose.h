/* How each everyday subcommand's operands and flags become the keys of a command. */
#pragma once

#include "client/ctl/builder.h"
#include "client/ctl/call.h"

/* Appends the command that the call's action describes. A failure is marked as wrong usage. */
bool cairn_ctl_compose(cairn_ctl_call *call, cairn_buffer *command);

/* For an action's `add_keys`. */
void cairn_ctl_keys_of_body(cairn_ctl_builder *builder, const cairn_ctl_call *call);
void cairn_ctl_keys_of_spawn(cairn_ctl_builder *builder, const cairn_ctl_call *call);
void cairn_ctl_keys_of_teleport(cairn_ctl_builder *builder, const cairn_ctl_call *call);
void cairn_ctl_keys_of_velocity(cairn_ctl_builder *builder, const cairn_ctl_call *call);
void cairn_ctl_keys_of_impulse(cairn_ctl_builder *builder, const cairn_ctl_call *call);
void cairn_ctl_keys_of_force(cairn_ctl_builder *builder, const cairn_ctl_call *call);
void cairn_ctl_keys_of_set(cairn_ctl_builder *builder, const cairn_ctl_call *call);
void cairn_ctl_keys_of_move_to(cairn_ctl_builder *builder, const cairn_ctl_call *call);
void cairn_ctl_keys_of_joint(cairn_ctl_builder *builder, const cairn_ctl_call *call);
void cairn_ctl_keys_of_set_joint(cairn_ctl_builder *builder, const cairn_ctl_call *call);
void cairn_ctl_keys_of_gravity(cairn_ctl_builder *builder, const cairn_ctl_call *call);
void cairn_ctl_keys_of_explode(cairn_ctl_builder *builder, const cairn_ctl_call *call);
void cairn_ctl_keys_of_raycast(cairn_ctl_builder *builder, const cairn_ctl_call *call);
void cairn_ctl_keys_of_move(cairn_ctl_builder *builder, const cairn_ctl_call *call);
void cairn_ctl_keys_of_message(cairn_ctl_builder *builder, const cairn_ctl_call *call);
void cairn_ctl_keys_of_kick(cairn_ctl_builder *builder, const cairn_ctl_call *call);
void cairn_ctl_keys_of_slot(cairn_ctl_builder *builder, const cairn_ctl_call *call);
void cairn_ctl_keys_of_step(cairn_ctl_builder *builder, const cairn_ctl_call *call);
void cairn_ctl_keys_of_subscribe(cairn_ctl_builder *builder, const cairn_ctl_call *call);
void cairn_ctl_keys_of_world(cairn_ctl_builder *builder, const cairn_ctl_call *call);
void cairn_ctl_keys_of_create_world(cairn_ctl_builder *builder, const cairn_ctl_call *call);
