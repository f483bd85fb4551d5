/* Figures for people to read: printf("%s", cairn_figure_bytes(size).text). */
#pragma once

#include <stdint.h>

typedef struct cairn_figure {
    char text[40];
} cairn_figure;

/* "12,345" */
cairn_figure cairn_figure_count(uint64_t count);

/* Three digits, or all of the whole part: "0.12", "12.3", "1,234". "-" if it is not finite. */
cairn_figure cairn_figure_real(double value);

/* In powers of 1000: "512 B", "12.3 kB", "1.20 GB". */
cairn_figure cairn_figure_bytes(double bytes);
