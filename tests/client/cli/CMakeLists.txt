cairn_add_test(cli_test SOURCES figures_test.c keyboard_test.c panel_test.c USES cairn_cli)
