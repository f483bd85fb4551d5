cairn_add_program(cairn-server SOURCES main.c settings.c USES cairn_host cairn_scenes cairn_web_table)
