/* Blocking TCP and HTTP on 127.0.0.1. */
#pragma once

#include "common/containers/buffer.h"

/* A connected socket, whose reads give up after CAIRN_TEST_PATIENCE_SECONDS. The caller closes it.
 */
int cairn_test_connect(uint16_t port);

/* Sends the bytes as they are, and replaces `body` with the answer's, which a NUL follows. Returns
 * the status, or zero if the connection closed without one. */
int cairn_test_http_send(uint16_t port, const char *request, cairn_buffer *body);

int cairn_test_http_get(uint16_t port, const char *path, cairn_buffer *body);

/* The value of a series in /metrics, such as `cairn_bodies{state="awake"}`. NaN if it is absent. */
double cairn_test_metric(uint16_t port, const char *series);
