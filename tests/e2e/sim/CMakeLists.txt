cairn_add_test(sim_test SOURCES sim_test.c USES cairn_world cairn_test_support)
add_dependencies(sim_test cairn-sim)
