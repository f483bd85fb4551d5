/* A frame's bodies as JSON or CSV, in order of creation. */
#pragma once

#include "common/containers/array.h"
#include "common/containers/buffer.h"

#include <cairn/client.h>

/* The bodies to print. A zeroed one chooses all. */
typedef struct cairn_ctl_selection {
    const char *body;  /* only the body with this name, or this id if it is all digits */
    bool changed_only; /* only those that are new, or differ from the previous frame */
    CAIRN_ARRAY(const cairn_client_body *) bodies; /* by rising id; they last as the frame does */
} cairn_ctl_selection;

void cairn_ctl_select(cairn_ctl_selection *selection, const cairn_client_frame *frame);
void cairn_ctl_selection_free(cairn_ctl_selection *selection);

/* The keys of one body, without the braces. */
void cairn_ctl_write_body_keys(cairn_buffer *out, const cairn_client_body *body);

/* A JSON array. */
void cairn_ctl_write_bodies(cairn_buffer *out, const cairn_ctl_selection *selection);

#define CAIRN_CTL_CSV_HEADER "epoch,tick,time,id,name,x,y,z,qx,qy,qz,qw,asleep\n"

/* A line for each body. */
void cairn_ctl_write_csv(cairn_buffer *out, const cairn_client_frame *frame,
                         const cairn_ctl_selection *selection);
