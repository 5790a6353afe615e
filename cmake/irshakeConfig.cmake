# find_package(irshake) provides
#
#   irshake_add_corpus(NAME PATHS path... [LLVM target...])
#
# It adds a test NAME-TARGET for each target, or one test NAME on the newest LLVM found. Each runs
# `irshake replay` and writes TEST.junit.xml into the current build folder.

include(${CMAKE_CURRENT_LIST_DIR}/irshakeTargets.cmake OPTIONAL) # absent in irshake's own build

function(_irshake_add_replay test)
  add_test(NAME ${test}
    COMMAND irshake::irshake replay --junit ${CMAKE_CURRENT_BINARY_DIR}/${test}.junit.xml ${ARGN}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()

function(irshake_add_corpus name)
  cmake_parse_arguments(PARSE_ARGV 1 corpus "" "" "PATHS;LLVM")
  if(NOT DEFINED corpus_PATHS OR DEFINED corpus_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: irshake_add_corpus(NAME PATHS path... [LLVM target...])")
  endif()
  if(NOT DEFINED corpus_LLVM)
    _irshake_add_replay(${name} -- ${corpus_PATHS})
  endif()
  foreach(target IN LISTS corpus_LLVM)
    string(REGEX REPLACE "[^A-Za-z0-9_.+-]" "_" suffix "${target}")
    _irshake_add_replay(${name}-${suffix} --llvm "${target}" -- ${corpus_PATHS})
  endforeach()
endfunction()
