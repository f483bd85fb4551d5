cairn_add_program(cairn-sim SOURCES main.c printer.c run.c USES cairn_world)
