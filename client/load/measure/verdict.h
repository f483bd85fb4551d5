/* Judges a trial. */
#pragma once

#include "client/load/measure/outcome.h"
#include "client/load/settings.h"

enum {
    CAIRN_LOAD_MAX_REMARKS = 12, /* one for each thing that is judged */
    CAIRN_LOAD_REMARK_SIZE = CAIRN_ERROR_MESSAGE_SIZE + 128
};

typedef struct cairn_load_remarks {
    char lines[CAIRN_LOAD_MAX_REMARKS][CAIRN_LOAD_REMARK_SIZE];
    uint32_t count;
} cairn_load_remarks;

typedef struct cairn_load_verdict {
    cairn_load_remarks problems; /* any of these fails the trial */
    cairn_load_remarks notes;    /* what to know before trusting the figures */
    bool self_limited;           /* the figures show this program's limit, not the server's */
} cairn_load_verdict;

/* What --find-max holds a server to where no threshold is given. */
#define CAIRN_LOAD_USUAL_AGE_MS 100.0
#define CAIRN_LOAD_USUAL_DELIVERED_PERCENT 97.0
#define CAIRN_LOAD_USUAL_SPEED_PERCENT 99.0

void cairn_load_judge(const cairn_load_settings *settings, const cairn_load_outcome *outcome,
                      cairn_load_verdict *verdict);
