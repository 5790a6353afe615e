pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
enable_testing()

# tests/NAME_test.c is a cmocka program.
file(GLOB unit_tests CONFIGURE_DEPENDS tests/*_test.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} irshake_campaign PkgConfig::CMOCKA PkgConfig::JANSSON)
  set_target_properties(${name} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
  target_link_options(${name} PRIVATE -fno-lto)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

# tests/cli/NAME.sh uses the executable as a user would; see tests/cli/common.bash.
file(GLOB cli_tests CONFIGURE_DEPENDS tests/cli/*.sh)
foreach(script ${cli_tests})
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME cli_${name} COMMAND bash ${script})
  set_tests_properties(cli_${name} PROPERTIES ENVIRONMENT "IRSHAKE=$<TARGET_FILE:irshake>")
endforeach()

irshake_add_corpus(corpus PATHS corpus tests/cases LLVM 14 22)
if(IRSHAKE_SANITIZE)
  # ASan takes the guard allocator's place, so the defects that only the guard sees pass.
  set_tests_properties(corpus-14 corpus-22 PROPERTIES
    PASS_REGULAR_EXPRESSION " failed as expected"
    FAIL_REGULAR_EXPRESSION "(^|\n)FAIL: ;could not be read;Sanitizer;runtime error")
endif()
