# One whose tool is absent is skipped. .ci/run installs the tools. kubernetes.sh is run by hand.
foreach(check tls prometheus systemd package pods)
    add_test(NAME deploy_${check} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${check}.sh)
    set_tests_properties(deploy_${check} PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77
        ENVIRONMENT "PATH=${PROJECT_BINARY_DIR}/bin:${PROJECT_SOURCE_DIR}/.cache/bin:$ENV{PATH}:/usr/sbin")
endforeach()
