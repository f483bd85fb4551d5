cairn_add_program(cairn-server SOURCES main.c settings.c USES cairn_cluster cairn_scenes cairn_web_table)
