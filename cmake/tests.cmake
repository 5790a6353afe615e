pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
enable_testing()

# The oldest and the newest release in Debian's places. 13 lacks too much that the tests use.
# -DIRSHAKE_TESTED='OLDER;NEWER' chooses others.
file(GLOB installed RELATIVE /usr/lib /usr/lib/llvm-*/include/llvm/IR/Module.h)
list(TRANSFORM installed REPLACE "^llvm-([0-9]+).*" "\\1")
list(REMOVE_ITEM installed 13)
list(SORT installed)
if(installed)
  list(GET installed 0 -1 found_releases)
else()
  set(found_releases 14 22)
endif()
if(NOT IRSHAKE_TESTED)
  set(IRSHAKE_TESTED ${found_releases})
endif()
list(GET IRSHAKE_TESTED 0 older)
list(GET IRSHAKE_TESTED -1 newer)
list(REMOVE_DUPLICATES IRSHAKE_TESTED)
file(WRITE ${PROJECT_BINARY_DIR}/tested-releases "${IRSHAKE_TESTED}")

# tests/NAME_test.c is a cmocka program.
file(GLOB unit_tests CONFIGURE_DEPENDS tests/*_test.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} irshake_campaign PkgConfig::CMOCKA PkgConfig::JANSSON)
  target_compile_definitions(${name} PRIVATE OLDER_LLVM="${older}" NEWER_LLVM="${newer}")
  # cmocka 2 deprecates macros whose successors cmocka 1 lacks.
  target_compile_options(${name} PRIVATE -Wno-deprecated-declarations)
  set_target_properties(${name} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
  target_link_options(${name} PRIVATE -fno-lto)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

# tests/cli/NAME.sh uses the executable as a user would; see tests/cli/common.bash.
file(GLOB cli_tests CONFIGURE_DEPENDS tests/cli/*.sh)
foreach(script ${cli_tests})
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME cli_${name} COMMAND bash ${script})
  set_tests_properties(cli_${name} PROPERTIES ENVIRONMENT "IRSHAKE=$<TARGET_FILE:irshake>"
    SKIP_RETURN_CODE 77)
endforeach()

irshake_add_corpus(corpus PATHS corpus tests/cases LLVM ${IRSHAKE_TESTED})
if(IRSHAKE_SANITIZE)
  # ASan takes the guard allocator's place, so the defects that only the guard sees pass.
  set_tests_properties(corpus-${older} corpus-${newer} PROPERTIES
    PASS_REGULAR_EXPRESSION " failed as expected"
    FAIL_REGULAR_EXPRESSION "(^|\n)FAIL: ;could not be read;Sanitizer;runtime error")
endif()
