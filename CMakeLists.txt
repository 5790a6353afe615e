# Debian unstable, which carries LLVM's main, has CMake 4.3.
cmake_minimum_required(VERSION 4.3...4.4)
project(irshake VERSION 0.1.0 LANGUAGES C)

set(oldest_GNU 16)
set(oldest_Clang 22)
if(CMAKE_C_COMPILER_VERSION VERSION_LESS "${oldest_${CMAKE_C_COMPILER_ID}}")
  message(FATAL_ERROR "irshake needs GCC ${oldest_GNU} or clang ${oldest_Clang}, but "
    "${CMAKE_C_COMPILER} is version ${CMAKE_C_COMPILER_VERSION}. Set CC, and use a new build folder.")
endif()

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Werror)
add_compile_definitions(_GNU_SOURCE IRSHAKE_VERSION="${PROJECT_VERSION}")
include_directories(${PROJECT_SOURCE_DIR})

option(IRSHAKE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(IRSHAKE_LTO "Optimize at link time" ON)
option(IRSHAKE_FUZZERS "Build libFuzzer targets for irshake's own parsers (needs clang)" OFF)
if(IRSHAKE_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(IRSHAKE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
elseif(IRSHAKE_LTO AND CMAKE_C_COMPILER_ID STREQUAL "GNU" AND NOT CMAKE_BUILD_TYPE STREQUAL "Debug")
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
  # The objects hold machine code too, so that the many test programs link at once.
  add_compile_options(-ffat-lto-objects)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.70)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3>=3.37)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

# A library for each folder. It links only the layers that it may use.
function(add_layer folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
  if(NOT sources)
    add_library(irshake_${folder} INTERFACE)
    target_link_libraries(irshake_${folder} INTERFACE ${ARGN})
    return()
  endif()
  add_library(irshake_${folder} STATIC ${sources})
  target_link_libraries(irshake_${folder} PUBLIC ${ARGN})
endfunction()

add_layer(core PkgConfig::GLIB PkgConfig::XXHASH m)
add_layer(generators irshake_core)
add_layer(targets irshake_core PkgConfig::LIBDW ${CMAKE_DL_LIBS})
# The executable serves malloc and operator new to the libraries that it loads (targets/interpose.c).
target_link_options(irshake_targets INTERFACE
  "LINKER:--undefined=malloc,--export-dynamic-symbol=_Zn[aw]m*,--export-dynamic-symbol=_Zd[al]Pv*")
add_layer(oracles irshake_core)
add_layer(runner irshake_targets irshake_oracles PkgConfig::LIBDW)
add_layer(triage irshake_runner)
add_layer(results irshake_core PkgConfig::SQLITE)
add_layer(campaign irshake_generators irshake_triage irshake_results)

include(cmake/embed.cmake)

# The adapter is compiled on the user's machine, so the executable carries its sources.
file(GLOB embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  targets/adapter/* targets/adapter.h core/description.h core/step_table.h targets/coverage_hooks.*)
embed(irshake_targets embedded_sources ${embedded})
# Exported programs copy from these, each of which uses only earlier ones.
embed(irshake_triage export_sources
  targets/adapter/compatibility.hpp targets/adapter/caller_side.hpp targets/adapter/factories.hpp
  targets/adapter/steps.hpp targets/adapter/passes.cpp triage/export/helpers.hpp)
file(GLOB embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  harness/* generators/genome.* generators/features.* core/random.h)
embed(irshake_campaign harness_sources ${embedded})

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(irshake ${cli_sources})
add_executable(irshake::irshake ALIAS irshake)
target_link_libraries(irshake irshake_campaign PkgConfig::JANSSON)

include(cmake/irshakeConfig.cmake)
include(cmake/packaging.cmake)
include(cmake/bench.cmake)
if(IRSHAKE_FUZZERS)
  include(cmake/fuzzers.cmake)
endif()

pkg_check_modules(CMOCKA QUIET IMPORTED_TARGET cmocka)
option(BUILD_TESTING "Build the tests (needs cmocka)" ${CMOCKA_FOUND})
if(BUILD_TESTING)
  include(cmake/tests.cmake)
endif()
