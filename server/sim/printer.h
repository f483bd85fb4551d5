/* The JSON lines that cairn-sim prints. */
#pragma once

#include "server/world/world.h"

/* A zeroed one is ready. */
typedef struct cairn_printer {
    cairn_buffer line;
    cairn_buffer events;  /* JSON, separated by commas, that waits for the next frame */
    cairn_buffer results; /* likewise */
    bool needs_comma;
} cairn_printer;

/* A cairn_event_sink, whose context is the printer. */
void cairn_printer_add_events(void *printer, cairn_id client, cairn_bytes items, uint32_t count);

void cairn_printer_add_result(cairn_printer *printer, const cairn_script_report *report);

void cairn_printer_print_frame(cairn_printer *printer, const cairn_world *world, uint64_t tick,
                               double time);

/* Sorts `step_ms`, which holds the time of each step. */
void cairn_printer_print_summary(const cairn_world *world, float *step_ms, uint32_t ticks);

/* Prints a msgpack value as indented JSON. */
void cairn_printer_print_document(cairn_printer *printer, cairn_bytes packed);

void cairn_printer_free(cairn_printer *printer);
