cairn_add_benchmark(cairn-bench-fanout
    SOURCES bare_sender.c crowd.c main.c trials.c
    USES cairn_test_wire)
add_dependencies(cairn-bench-fanout cairn-server)
