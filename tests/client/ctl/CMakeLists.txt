cairn_add_test(ctl_test SOURCES compose_test.c frames_test.c readable_test.c USES cairn_ctl)
