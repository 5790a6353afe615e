# tests/fuzz/NAME.c is a libFuzzer target, fuzz_NAME. scripts/fuzz-parsers builds and runs them.

# The reducer and the mutator are taken without the rest of their layer, which needs LLVM and
# replaces malloc.
file(GLOB reducer CONFIGURE_DEPENDS triage/reduce.c triage/reduce/*.c triage/vary.c triage/vary/*.c)
list(FILTER reducer EXCLUDE REGEX "/finding\\.c$")
add_library(irshake_reducer STATIC ${reducer})
target_link_libraries(irshake_reducer PUBLIC irshake_core)

add_custom_target(fuzzers)
file(GLOB fuzzers CONFIGURE_DEPENDS tests/fuzz/*.c)
foreach(source ${fuzzers})
  get_filename_component(name ${source} NAME_WE)
  add_executable(fuzz_${name} ${source})
  target_link_libraries(fuzz_${name} irshake_reducer irshake_generators -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endforeach()
