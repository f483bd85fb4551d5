/* The final report, for people or for scripts. */
#pragma once

#include "client/load/capacity.h"

typedef struct cairn_load_report {
    const cairn_load_settings *settings;
    const cairn_load_outcome *outcome;
    const cairn_load_verdict *verdict;
    const cairn_load_search *search; /* NULL without --find-max */
} cairn_load_report;

void cairn_load_write_text(cairn_buffer *out, cairn_load_report report);

/* One line. */
void cairn_load_write_json(cairn_buffer *out, cairn_load_report report);

/* A row of the search's table, for when the trial ends. The first comes with the headings. */
void cairn_load_write_step(cairn_buffer *out, const cairn_load_step *step, bool is_first);
